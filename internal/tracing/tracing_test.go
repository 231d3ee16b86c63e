package tracing_test

import (
	"log/slog"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/dakik-dev/dakik/internal/tracing"
)

func TestSpansGoToTheEndpointsPathWithTheHeadersOfTheEnvironment(t *testing.T) {
	t.Setenv("OTEL_EXPORTER_OTLP_HEADERS", "authorization=Bearer%20open-sesame")

	requests := make(chan string, 1)

	collector := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, request *http.Request) {
		requests <- request.URL.Path + " " + request.Header.Get("Authorization")
	}))
	defer collector.Close()

	for typed, path := range map[string]string{"": "/v1/traces", "/v1/traces": "/v1/traces", "/otlp/": "/otlp/v1/traces"} {
		traces, err := tracing.New(t.Context(), tracing.Config{Endpoint: collector.URL + typed, Logger: slog.Default()})
		require.NoError(t, err)

		_, span := traces.Tracer("test").Start(t.Context(), "work")
		span.End()

		require.NoError(t, traces.Shutdown(t.Context()))
		require.Equal(t, path+" Bearer open-sesame", <-requests)
	}
}

func TestAMalformedEndpointIsRefusedWithoutBeingQuoted(t *testing.T) {
	for _, endpoint := range []string{"127.0.0.1:4318", "grpc://127.0.0.1", "http://", "http://a:s3cret@127.0.0.1", "http://127.0.0.1?key=s3cret"} {
		_, err := tracing.New(t.Context(), tracing.Config{Endpoint: endpoint})
		require.ErrorContains(t, err, "--otlp-endpoint must be", endpoint)
		require.NotContains(t, err.Error(), "s3cret")
	}
}
