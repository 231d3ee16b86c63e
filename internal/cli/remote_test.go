package cli

import (
	"bytes"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	apiv1 "github.com/dakik-dev/dakik/gen/dakik/api/v1"
	"github.com/dakik-dev/dakik/internal/cli/exit"
	"github.com/dakik-dev/dakik/internal/cli/output"
)

// startProxy puts a handler before the test's server, and returns its address.
func (s *shell) startProxy(handle func(w http.ResponseWriter, r *http.Request, server http.Handler)) string {
	s.t.Helper()

	target, err := url.Parse(s.URL)
	require.NoError(s.t, err)

	proxy := httputil.NewSingleHostReverseProxy(target)

	web := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		// Over HTTP/1.1, a response that starts early would cut off a body that is still being forwarded.
		body, _ := io.ReadAll(r.Body)
		r.Body = io.NopCloser(bytes.NewReader(body))

		handle(w, r, proxy)
	}))
	s.t.Cleanup(web.Close)

	return web.URL
}

// startProxyWithOutage answers as a load balancer without a server does, for as long as down is set.
func (s *shell) startProxyWithOutage() (address string, down *atomic.Bool) {
	s.t.Helper()

	down = new(atomic.Bool)

	return s.startProxy(func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		if down.Load() {
			w.WriteHeader(http.StatusBadGateway)
		} else {
			server.ServeHTTP(w, r)
		}
	}), down
}

func TestErrorsSayWhatToDo(t *testing.T) {
	s := newShell(t)

	s.requireError("set DAKIK_API_KEY", "job list --api-key=")
	s.requireError("check DAKIK_API_KEY", "run watch --api-key wrong")
	s.requireError("ROLE_ADMIN", "key list --api-key", s.NewKey("viewer", apiv1.Role_ROLE_VIEWER).GetSecret())
	s.requireError("check DAKIK_URL", "job list --url", s.URL+"/elsewhere")
	s.requireError("must be http://", "job list --url pump-house")

	stopped := httptest.NewServer(nil)
	stopped.Close()

	s.requireError("start it with dakik serve", "run watch --url", stopped.URL)

	err := s.run(stopPump, "--url", stopped.URL).err
	require.ErrorContains(t, err, "start it with dakik serve")
	require.NotContains(t, err.Error(), "--request-id")
}

func TestCallsTimeOut(t *testing.T) {
	s := newShell(t)
	address := s.startProxy(func(_ http.ResponseWriter, r *http.Request, _ http.Handler) { <-r.Context().Done() })

	s.requireError("within --timeout", "job list --timeout 1s --url", address)
	s.requireError("within --timeout", "run watch --timeout 1s --url", address)
}

func TestTheExitStatusTellsAFailureFromAUsageError(t *testing.T) {
	s := newShell(t)

	require.Equal(t, 1, exit.Status(s.run("job get 7").err))
	require.Equal(t, 2, exit.Status(s.run("job list --no-such-flag").err))
}

func TestAFailureToPrintDoesNotPassForAFailureToSend(t *testing.T) {
	s := newShell(t)

	_, broken := io.Pipe()
	require.NoError(t, broken.Close())

	status := func(line string) int {
		return exit.Status(run(t.Context(), "test", s.args(line), output.Console{Out: broken, Err: io.Discard}))
	}

	require.Equal(t, 3, status(stopPump))
	require.Len(t, s.runs(), 1)
	require.Equal(t, 1, status("run list"))
	require.Equal(t, 1, status("hold create --device pump --reason rain --dry-run"))
}

func TestALostAnswerDoublesNothing(t *testing.T) {
	s := newShell(t)
	address := s.startProxy(func(_ http.ResponseWriter, r *http.Request, server http.Handler) {
		server.ServeHTTP(httptest.NewRecorder(), r)
		panic(http.ErrAbortHandler)
	})

	err := s.run(stopPump, "--url", address).err
	require.ErrorContains(t, err, "MAY HAVE GONE THROUGH")
	require.Equal(t, 3, exit.Status(err))
	require.Len(t, s.runs(), 1)

	_, advice, _ := strings.Cut(err.Error(), "repeat it only with")
	s.mustRun(stopPump + advice)
	require.Len(t, s.runs(), 1)

	s.mustRun(stopPump)
	require.Len(t, s.runs(), 2)
}

func TestSecretsStayOutOfErrorsAndHelp(t *testing.T) {
	s := newShell(t)
	secret := s.NewKey("gateway", apiv1.Role_ROLE_GATEWAY).GetSecret()

	for _, line := range []string{
		"key revoke " + secret,
		"job list " + secret,
		"job list --api-key= chosen-secret",
		"job list --api-key --chosen-secret",
		"job list --url http://user:chosen-secret@127.0.0.1",
	} {
		err := s.run(line).err
		require.Error(t, err)
		require.NotContains(t, err.Error(), secret)
		require.NotContains(t, err.Error(), "chosen-secret")
	}

	t.Setenv("DAKIK_API_KEY", secret)

	var help bytes.Buffer

	parser, err := newParser(t.Context(), "test", output.Console{Out: &help, Err: &help})
	require.NoError(t, err)

	parser.Exit = func(int) {}

	_, err = parser.Parse(split("job list --help"))
	require.NoError(t, err)
	require.Contains(t, help.String(), "$DAKIK_API_KEY")
	require.NotContains(t, help.String(), secret)
}
