package staff_test

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/dakik-dev/dakik/internal/notification/person"
	"github.com/dakik-dev/dakik/internal/notification/staff"
)

// secret stands for all that an error must not quote.
const secret = "s3cret"

// christmas is still the 24th in UTC.
var christmas = time.Date(2026, 12, 25, 0, 30, 0, 0, time.FixedZone("Istanbul", 3*60*60))

func TestMain(m *testing.M) {
	goleak.VerifyTestMain(m)
}

func serve(t *testing.T, handler http.HandlerFunc) *httptest.Server {
	t.Helper()

	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)

	return server
}

func fetch(t *testing.T, config staff.Config, handler http.HandlerFunc) ([]person.Person, error) {
	t.Helper()

	if config.URL == "" {
		config.URL, config.Token = serve(t, handler).URL+"/people/{date}?key="+secret, secret
	}

	client, err := staff.New(config)
	require.NoError(t, err)

	people, err := client.People(t.Context(), christmas)
	if err != nil {
		assert.Empty(t, people)
		assert.NotContains(t, err.Error(), secret)
	}

	return people, err
}

func answer(body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, body) }
}

func TestPeople(t *testing.T) {
	people, err := fetch(t, staff.Config{}, func(w http.ResponseWriter, r *http.Request) {
		assert.Equal(t, "/people/2026-12-25", r.URL.Path)
		assert.Equal(t, "Bearer "+secret, r.Header.Get("Authorization"))

		answer("\uFEFF"+`[
			{"name": "Ayşe", "email": "ayse@example.org", "title": "Müdür", "unit": "İK", "age": 1e999},
			{"name": null, "email": {"work": "x"}, "title": [true], "unit": 12345678901234567890},
			{}
		]`)(w, r)
	})
	require.NoError(t, err)
	assert.Equal(t, []person.Person{
		{Name: "Ayşe", Email: "ayse@example.org", Title: "Müdür", Unit: "İK"}, {Unit: "12345678901234567890"}, {},
	}, people)
}

func TestAnEmptyListIsAnEmptyDay(t *testing.T) {
	people, err := fetch(t, staff.Config{}, answer(" []\n"))
	require.NoError(t, err)
	assert.Empty(t, people)
}

func TestMapping(t *testing.T) {
	config := staff.Config{ListPath: "data.items", Fields: map[string]string{"email": "iletisim.eposta", "unit": "org.unit"}}

	people, err := fetch(t, config, answer(`{"data": {"items": [
		{"name": "Ali", "email": "no", "iletisim": {"eposta": "ali@example.org"}, "org.unit": "BT"},
		{"name": "Can", "iletisim": "none"}
	]}}`))
	require.NoError(t, err)
	assert.Equal(t, []person.Person{{Name: "Ali", Email: "ali@example.org", Unit: "BT"}, {Name: "Can"}}, people)

	for _, body := range []string{`[]`, `null`, `{}`, `{"data": []}`, `{"data": {"items": null}}`, `{"data": {"items": {}}}`} {
		_, err := fetch(t, config, answer(body))
		require.ErrorContains(t, err, "--staff-list-path", body)
	}
}

func TestWhatIsNotAListIsAnError(t *testing.T) {
	for body, cause := range map[string]string{
		``:                                     "not one whole JSON value",
		`s3cret`:                               "not one whole JSON value",
		`[{"name": "s3cret"}`:                  "not one whole JSON value",
		`[] s3cret`:                            "not one whole JSON value",
		`[][]`:                                 "not one whole JSON value",
		strings.Repeat("[", 50_000):            "not one whole JSON value",
		"\n<html>s3cret</html>":                "HTML",
		`null`:                                 "not a list",
		`"s3cret"`:                             "not a list",
		`{"error": "s3cret"}`:                  "not a list",
		`[{"name": "A"}, "s3cret"]`:            "item 2 of its list is not an object",
		`[null]`:                               "not an object",
		`[[]]`:                                 "not an object",
		`[{"status": 401, "title": "s3cret"}]`: "--staff-fields",
		`[{"name": "A", "mail": "s3cret@example.org"}]`: "--staff-fields",
		`[{"s3cret": "s3cret"}]`:                        "--staff-fields",
		"[{\"name\": \"Ay\xfee\"}]":                     "not UTF-8",
	} {
		_, err := fetch(t, staff.Config{}, answer(body))
		require.ErrorContains(t, err, cause, "%.40s", body)
	}
}

func TestOnlyStatus200IsAList(t *testing.T) {
	for _, status := range []int{202, 204, 206, 304, 401, 404, 500} {
		_, err := fetch(t, staff.Config{}, func(w http.ResponseWriter, r *http.Request) {
			w.WriteHeader(status)
			answer("[]")(w, r)
		})
		require.ErrorContains(t, err, fmt.Sprint("status ", status))
	}
}

func TestBrokenHTTP(t *testing.T) {
	for raw, cause := range map[string]string{
		"": "cut short",
		"HTTP/1.1 200 OK\r\nContent-Length: 9\r\n\r\n[]": "cut short",
		"s3cret\r\n\r\n":                                   "not valid HTTP",
		"HTTP/1.1 200 OK\r\ns3cret\r\n\r\n[]":              "not valid HTTP",
		"HTTP/1.1 302 Found\r\nLocation: /%s3cret\r\n\r\n": "not valid HTTP",
		"HTTP/1.1 500 s3cret\r\n\r\n":                      "status 500",
	} {
		_, err := fetch(t, staff.Config{}, func(w http.ResponseWriter, _ *http.Request) {
			conn, _, err := http.NewResponseController(w).Hijack()
			if assert.NoError(t, err) {
				_, _ = io.WriteString(conn, raw)
				_ = conn.Close()
			}
		})
		require.ErrorContains(t, err, cause, raw)
	}
}

func TestAnUntrustedCertificate(t *testing.T) {
	server := httptest.NewTLSServer(answer("[]"))
	defer server.Close()

	_, err := fetch(t, staff.Config{URL: strings.Replace(server.URL, "//", "//s3cret:s3cret@", 1) + "/{date}?s3cret"}, nil)
	require.ErrorContains(t, err, "certificate")
}

func TestTheTimeoutCoversTheBody(t *testing.T) {
	_, err := fetch(t, staff.Config{Timeout: 50 * time.Millisecond}, func(w http.ResponseWriter, r *http.Request) {
		answer("[]")(w, r)
		assert.NoError(t, http.NewResponseController(w).Flush())
		<-r.Context().Done()
	})
	require.ErrorIs(t, err, context.DeadlineExceeded)
	require.ErrorContains(t, err, "--staff-timeout")
}

func TestConfigurationErrorsNameTheFlag(t *testing.T) {
	const valid = "https://staff.example.org/{date}"

	for _, test := range []struct {
		flag   string
		config staff.Config
	}{
		{"--staff-url", staff.Config{}},
		{"--staff-url", staff.Config{URL: "ftp://s3cret/{date}"}},
		{"--staff-url", staff.Config{URL: "https://user:s3cret%@example.org/{date}"}},
		{"{date}", staff.Config{URL: "https://example.org/?key=s3cret"}},
		{"{date}", staff.Config{URL: "https://example.org/#{date}"}},
		{"--staff-token", staff.Config{URL: valid, Token: "Bearer s3cret"}},
		{"--staff-token", staff.Config{URL: "https://user:s3cret@example.org/{date}", Token: secret}},
		{"--staff-fields", staff.Config{URL: valid, Fields: map[string]string{"eposta": "email"}}},
		{"--staff-fields", staff.Config{URL: valid, Fields: map[string]string{"email": ""}}},
		{"--staff-list-path", staff.Config{URL: valid, ListPath: "data..items"}},
		{"--staff-timeout", staff.Config{URL: valid, Timeout: -1}},
	} {
		_, err := staff.New(test.config)
		require.ErrorContains(t, err, test.flag)
		assert.NotContains(t, err.Error(), secret)
	}
}
