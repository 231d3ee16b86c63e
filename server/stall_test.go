package server_test

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/types/known/durationpb"

	"github.com/dakik-dev/dakik/client"
	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	workflowv1 "github.com/dakik-dev/dakik/gen/dakik/workflow/v1"
	"github.com/dakik-dev/dakik/internal/dakiktest"
	"github.com/dakik-dev/dakik/server"
)

// stallTimeout must outlast the pauses of a busy machine, and a key's look-up on a new connection.
const stallTimeout = 3 * time.Second

func serveWithStallTimeout(t *testing.T, handler http.Handler) *httptest.Server {
	t.Helper()

	web := httptest.NewUnstartedServer(nil)
	web.Config = server.NewHTTPServer(handler, stallTimeout)
	web.Start()

	t.Cleanup(func() {
		web.CloseClientConnections()
		web.Close()
	})

	return web
}

// overEachProtocol runs the protocols side by side whatever -parallel says, since they mostly wait.
func overEachProtocol(t *testing.T, test func(context.Context, *testing.T, *http.Client)) {
	t.Helper()
	t.Parallel()

	done := make(chan bool)

	for name, choose := range map[string]func(*http.Protocols, bool){
		"HTTP1": (*http.Protocols).SetHTTP1, "HTTP2": (*http.Protocols).SetUnencryptedHTTP2,
	} {
		transport := &http.Transport{Protocols: new(http.Protocols)}
		choose(transport.Protocols, true)

		go func() {
			done <- t.Run(name, func(t *testing.T) {
				ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
				defer cancel()

				test(ctx, t, &http.Client{Transport: transport})
			})
		}()
	}

	<-done
	<-done
}

func startPost(ctx context.Context, t *testing.T, httpClient *http.Client, url string, body io.Reader) *http.Response {
	t.Helper()

	request, err := http.NewRequestWithContext(ctx, http.MethodPost, url, body)
	require.NoError(t, err)

	response, err := httpClient.Do(request)
	require.NoError(t, err)

	return response
}

// slowBody yields chunks of 64 KiB, a tenth of the timeout apart, and then stalls.
func slowBody(chunks int) (*io.PipeReader, *io.PipeWriter) {
	source, body := io.Pipe()

	go func() {
		for range chunks {
			_, _ = body.Write(make([]byte, 64<<10))

			time.Sleep(stallTimeout / 10)
		}
	}()

	return source, body
}

func TestASenderTimesOutOnlyOnceItStalls(t *testing.T) {
	overEachProtocol(t, func(ctx context.Context, t *testing.T, httpClient *http.Client) {
		t.Helper()

		web := serveWithStallTimeout(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			read, err := io.Copy(io.Discard, r.Body)
			fmt.Fprint(w, read>>16, " chunks, then ", err)
		}))

		for _, chunks := range []int{0, 12} {
			source, body := slowBody(chunks)
			context.AfterFunc(ctx, func() { _ = body.Close() })

			response := startPost(ctx, t, httpClient, web.URL, source)
			text, _ := io.ReadAll(response.Body)
			require.Regexp(t, fmt.Sprintf("^%d chunks, then .*i/o timeout", chunks), string(text))
			require.NoError(t, body.Close())
			require.NoError(t, response.Body.Close())
		}
	})
}

func TestAReaderThatStallsTimesOut(t *testing.T) {
	overEachProtocol(t, func(ctx context.Context, t *testing.T, httpClient *http.Client) {
		t.Helper()

		gaveUp := make(chan struct{})

		web := serveWithStallTimeout(t, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			defer close(gaveUp)

			for err := error(nil); err == nil; w.(http.Flusher).Flush() {
				_, err = w.Write(make([]byte, 1<<20))
			}
		}))

		defer startPost(ctx, t, httpClient, web.URL, nil).Body.Close()

		select {
		case <-gaveUp:
		case <-ctx.Done():
			require.Fail(t, "the handler still waits")
		}
	})
}

// frozenConn stops reading at the first large piece, as a frozen process would.
type frozenConn struct {
	net.Conn

	until <-chan struct{}
}

func (c frozenConn) Read(into []byte) (int, error) {
	count, err := c.Conn.Read(into)
	if bytes.Contains(into[:count], make([]byte, 100)) {
		<-c.until
	}

	return count, err
}

func TestAnHTTP2ConnectionThatStallsTimesOut(t *testing.T) {
	t.Parallel()

	ctx, gaveUp := context.WithTimeout(t.Context(), time.Minute)
	defer gaveUp()

	web := serveWithStallTimeout(t, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		defer gaveUp()

		_, _ = w.Write(make([]byte, 64<<20))
	}))

	transport := &http.Transport{
		Protocols: new(http.Protocols),
		// The window is larger than the sockets' buffers.
		HTTP2: &http.HTTP2Config{MaxReceiveBufferPerStream: 1 << 30},
		DialContext: func(dialing context.Context, network, address string) (net.Conn, error) {
			conn, err := new(net.Dialer).DialContext(dialing, network, address)

			return frozenConn{Conn: conn, until: ctx.Done()}, err
		},
	}
	transport.Protocols.SetUnencryptedHTTP2(true)

	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, web.URL, nil)
	require.NoError(t, err)

	if response, err := transport.RoundTrip(request); err == nil {
		defer response.Body.Close()
	}

	<-ctx.Done()
	require.ErrorIs(t, ctx.Err(), context.Canceled)
}

func TestALongPollAndAQuietStreamOutlastEveryDeadline(t *testing.T) {
	overEachProtocol(t, func(ctx context.Context, t *testing.T, httpClient *http.Client) {
		t.Helper()

		replica := dakiktest.Start(t)
		web := serveWithStallTimeout(t, replica.Replica.Handler(t.Context()))

		caller, err := client.Dial(client.Config{URL: web.URL, APIKey: replica.AdminKey, HTTPClient: httpClient})
		require.NoError(t, err)

		stream, err := caller.Gateway.ReceiveCommands(ctx, &automationv1.ReceiveCommandsRequest{})
		require.NoError(t, err)

		_, err = stream.Receive()
		require.NoError(t, err)

		_, err = caller.Worker.PollTasks(ctx, &workflowv1.PollTasksRequest{Handlers: []string{"idle"}, Wait: durationpb.New(stallTimeout * 3 / 2)})
		require.NoError(t, err)

		replica.StopPump("pump")
		replica.Dispatch()

		message, err := stream.Receive()
		require.NoError(t, err)
		require.Len(t, message.GetCommands(), 1)
	})
}

func TestOversizedHeadersAreRefused(t *testing.T) {
	t.Parallel()

	got := fetch(t, dakiktest.Start(t), http.MethodGet, "/healthz", "", "Cookie", strings.Repeat("x", 100<<10))
	require.Equal(t, http.StatusRequestHeaderFieldsTooLarge, got.status)
}
