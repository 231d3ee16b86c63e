// Package crowd loads a server with idle, stalled and unknown clients, for the load test and the benchmark alike.
package crowd

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net"
	"net/http"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/dakik-dev/dakik/gen/dakik/admin/v1/adminv1connect"
	"github.com/dakik-dev/dakik/gen/dakik/automation/v1/automationv1connect"
	"github.com/dakik-dev/dakik/gen/dakik/workflow/v1/workflowv1connect"
	"github.com/dakik-dev/dakik/internal/sleep"
)

// Size is how many clients there are of each kind.
const Size = 200

// Crowd is Size each of: senders who stall halfway, readers of every event who read none, gateways with no commands,
// workers with no tasks, and unauthenticated callers who send a wrong key or cookie once a second.
type Crowd struct {
	// Refusals counts the unauthenticated calls that have been rejected.
	Refusals atomic.Int64

	url, adminKey string
	http          *http.Client
	clients       errgroup.Group
	stop          context.CancelFunc
}

// Connect returns once every stream is open. The server's URL must be http://.
func Connect(ctx context.Context, url, adminKey string) (*Crowd, error) {
	c := &Crowd{url: url, adminKey: adminKey, http: &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 2 * Size}}}
	ctx, c.stop = context.WithCancel(ctx)

	signedOut, err := c.call(ctx, adminv1connect.SignInServiceSignOutProcedure, "{}", nil, http.StatusOK)
	if err != nil {
		return nil, errors.Join(err, c.Close())
	}

	cookie, _, _ := strings.Cut(signedOut.Get("Set-Cookie"), "=")

	for i := range Size {
		if err := c.addIdleClients(ctx, i); err != nil {
			return nil, errors.Join(err, c.Close())
		}

		wrong := http.Header{"Authorization": {fmt.Sprint("Bearer wrong-", i)}}
		if i%2 == 0 {
			wrong = http.Header{"Cookie": {fmt.Sprint(cookie, "=wrong-", i)}}
		}

		c.repeat(ctx, func() error {
			_, err := c.call(ctx, automationv1connect.AutomationServiceListJobsProcedure, "{}", wrong, http.StatusUnauthorized)
			c.Refusals.Add(1)

			// They all come back on the second, which is also when commands fall due.
			sleep.For(ctx, time.Until(time.Now().Truncate(time.Second).Add(time.Second)))

			return err
		})
	}

	return c, nil
}

// Close disconnects every client. It fails if a gateway or a worker was not served, or an unauthenticated caller was.
func (c *Crowd) Close() error {
	defer c.http.CloseIdleConnections()

	c.stop()

	return c.clients.Wait()
}

func (c *Crowd) addIdleClients(ctx context.Context, index int) error {
	if _, err := c.send(ctx, automationv1connect.AutomationServiceCreateJobProcedure, "application/json", `{"job":`, 1000); err != nil {
		return err
	}

	if _, err := c.stream(ctx, automationv1connect.AutomationServiceWatchEventsProcedure, `{"cursor": 0}`); err != nil {
		return err
	}

	commands, err := c.stream(ctx, automationv1connect.GatewayServiceReceiveCommandsProcedure, fmt.Sprintf(`{"deviceIds": ["idle-%d"]}`, index))
	if err != nil {
		return err
	}

	c.repeat(ctx, func() error {
		_, err := commands.Read(make([]byte, 100))

		return err
	})

	c.repeat(ctx, func() error {
		_, err := c.call(ctx, workflowv1connect.WorkerServicePollTasksProcedure, `{"handlers": ["idle"]}`,
			http.Header{"Authorization": {"Bearer " + c.adminKey}}, http.StatusOK)

		return err
	})

	return nil
}

func (c *Crowd) repeat(ctx context.Context, act func() error) {
	c.clients.Go(func() error {
		for ctx.Err() == nil {
			if err := act(); err != nil && ctx.Err() == nil {
				return err
			}
		}

		return nil
	})
}

func (c *Crowd) call(ctx context.Context, procedure, body string, headers http.Header, wanted int) (http.Header, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, c.url+procedure, strings.NewReader(body))
	if err != nil {
		return nil, err
	}

	maps.Copy(request.Header, headers)
	request.Header.Set("Content-Type", "application/json")

	response, err := c.http.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()

	answer, err := io.ReadAll(response.Body)
	if response.StatusCode != wanted {
		return nil, fmt.Errorf("%s answered %s: %s", procedure, response.Status, answer)
	}

	return response.Header, err
}

// stream returns what follows the first message's flags. The message must be shorter than 128 bytes.
func (c *Crowd) stream(ctx context.Context, procedure, message string) (io.Reader, error) {
	envelope := fmt.Sprintf("\x00\x00\x00\x00%c%s", len(message), message)

	conn, err := c.send(ctx, procedure, "application/connect+json", envelope, len(envelope))
	if err != nil {
		return nil, err
	}

	response, err := http.ReadResponse(bufio.NewReader(conn), nil) //nolint:bodyclose // Its connection ends with ctx.
	if err != nil {
		return nil, err
	}

	flags := make([]byte, 1)
	if _, err := io.ReadFull(response.Body, flags); err != nil || flags[0] != 0 {
		return nil, errors.Join(fmt.Errorf("%s ended at once", procedure), err)
	}

	return response.Body, nil
}

// send writes a request on a connection of its own, and promises a body of that length.
func (c *Crowd) send(ctx context.Context, procedure, contentType, body string, length int) (net.Conn, error) {
	host := strings.TrimPrefix(c.url, "http://")

	conn, err := new(net.Dialer).DialContext(ctx, "tcp", host)
	if err != nil {
		return nil, err
	}

	context.AfterFunc(ctx, func() { _ = conn.Close() })

	_, err = fmt.Fprintf(conn, "POST %s HTTP/1.1\r\nHost: %s\r\nAuthorization: Bearer %s\r\nContent-Type: %s\r\nContent-Length: %d\r\n\r\n%s",
		procedure, host, c.adminKey, contentType, length, body)

	return conn, err
}
