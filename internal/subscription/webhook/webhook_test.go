package webhook_test

import (
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/dakik-dev/dakik/internal/subscription/webhook"
)

func TestAFailureNamesItsCauseAndQuotesNothing(t *testing.T) {
	answering := func(answer string) string {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			assert.Equal(t, "/secret", r.URL.Path, "a redirect was followed")

			_, _ = io.Copy(io.Discard, r.Body)

			if conn, _, err := http.NewResponseController(w).Hijack(); assert.NoError(t, err) {
				_, _ = io.WriteString(conn, answer)
				_ = conn.Close()
			}
		}))
		t.Cleanup(server.Close)

		return server.URL
	}

	untrusted := httptest.NewUnstartedServer(nil)
	untrusted.Config.ErrorLog = log.New(io.Discard, "", 0)
	untrusted.StartTLS()
	t.Cleanup(untrusted.Close)

	closed := httptest.NewServer(nil)

	cases := map[string]string{
		answering("HTTP/1.1 500 private\r\n\r\nprivate"):                "the receiver answered with status 500",
		answering("HTTP/1.1 307 private\r\nLocation: /private\r\n\r\n"): "the receiver answered with status 307, and redirects are not followed",
		answering("private\r\n\r\n"):                                    "the answer was not valid HTTP, or a proxy refused the connection",
		answering(""):                                                   "the connection was closed before an answer came",
		strings.Replace(answering("private"), "http://", "https://", 1): "the URL says https, but the receiver does not speak TLS",
		untrusted.URL: "the certificate is not trusted",
		closed.URL:    "the connection was refused",
	}

	closed.Close()

	for url, want := range cases {
		err := webhook.NewClient().Post(t.Context(), webhook.Request{URL: url + "/secret", Secret: webhook.NewSecret(), ID: "msg_1", Body: []byte("{}")})
		assert.EqualError(t, err, want)
	}
}
