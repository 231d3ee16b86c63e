package client_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"connectrpc.com/connect/v2"
	"connectrpc.com/connect/v2/connecthttp"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/dakik-dev/dakik/client"
	apiv1 "github.com/dakik-dev/dakik/gen/dakik/api/v1"
	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/gen/dakik/automation/v1/automationv1connect"
)

func gatewayHandler(service automationv1connect.GatewayServiceHandler) http.Handler {
	server := connect.NewServer()
	automationv1connect.RegisterGatewayServiceHandler(server, service)

	mux := http.NewServeMux()
	connecthttp.Mount(mux, server)

	return mux
}

func dial(t *testing.T, url, key string) *client.Client {
	t.Helper()

	dakik, err := client.Dial(client.Config{URL: url, APIKey: key})
	require.NoError(t, err)

	return dakik
}

func TestKeyGoesWithCallsAndStreams(t *testing.T) {
	for key, want := range map[string][]string{"secret": {"Bearer secret"}, "secret\r\n": {"Bearer secret"}, "\n": nil} {
		headers := make(chan []string, 2)
		service := http.StripPrefix("/dakik", gatewayHandler(newFakeGatewayService()))

		server := httptest.NewServer(http.HandlerFunc(func(response http.ResponseWriter, request *http.Request) {
			headers <- request.Header.Values("Authorization")

			service.ServeHTTP(response, request)
		}))
		t.Cleanup(server.Close)

		dakik := dial(t, server.URL+"/dakik/\n", key)

		_, err := dakik.Gateway.ReportResults(t.Context(), &automationv1.ReportResultsRequest{})
		require.NoError(t, err)
		require.Equal(t, want, <-headers)

		stream, err := dakik.Gateway.ReceiveCommands(t.Context(), &automationv1.ReceiveCommandsRequest{})
		require.NoError(t, err)

		_, err = stream.Receive()
		require.NoError(t, err)
		require.Equal(t, want, <-headers)
	}
}

func TestDialRefusesBadInputWithoutQuotingIt(t *testing.T) {
	for config, want := range map[client.Config]string{
		{}:                                     "URL is missing",
		{URL: "secret"}:                        "must be http:// or https://",
		{URL: "127.0.0.1:8080"}:                "must be http:// or https://",
		{URL: "http://:8080"}:                  "must be http:// or https://",
		{URL: "postgres://me:secret@dakik"}:    "must be http:// or https://",
		{URL: "http://me:secret"}:              "must be http:// or https://",
		{URL: "http://me:secret@dakik"}:        "user or a password",
		{URL: "http://dakik/?key=secret"}:      "query or a fragment",
		{URL: "http://dakik/#secret"}:          "query or a fragment",
		{URL: "http://d", APIKey: "secret\nx"}: "control character",
	} {
		_, err := client.Dial(config)
		require.ErrorContains(t, err, want)
		require.NotContains(t, err.Error(), "secret")
	}
}

func TestRedirectIsNotFollowed(t *testing.T) {
	elsewhere := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {
		t.Error("the redirect was followed")
	}))
	defer elsewhere.Close()

	server := httptest.NewServer(http.RedirectHandler(elsewhere.URL, http.StatusTemporaryRedirect))
	defer server.Close()

	_, err := dial(t, server.URL, "secret").Gateway.ReportResults(t.Context(), &automationv1.ReportResultsRequest{})
	require.ErrorContains(t, err, "307")
}

func TestGatewayOverHTTP2TakesLargeMessagesAndLeavesNothingRunning(t *testing.T) {
	defer goleak.VerifyNone(t, goleak.IgnoreCurrent())

	service := newFakeGatewayService()
	server := httptest.NewUnstartedServer(gatewayHandler(service))
	server.EnableHTTP2 = true
	server.StartTLS()

	defer server.Close()

	dakik, err := client.Dial(client.Config{URL: server.URL, HTTPClient: server.Client()})
	require.NoError(t, err)

	large := command("pump", 1, 1)
	large.CommandType = strings.Repeat("X", 5<<20)

	go func() { service.messages <- []*automationv1.Command{large} }()

	ctx, stop := context.WithCancel(t.Context())
	defer stop()

	require.NoError(t, dakik.RunGateway(ctx, client.GatewayConfig{
		Handler: func(context.Context, *automationv1.Command) error {
			stop()
			return nil
		},
	}))
	require.Equal(t, []string{"1/1 ok"}, service.answers())
}

func TestErrorsFromElsewhereHaveNoReason(t *testing.T) {
	foreign := errUnavailable.WithDetail(&connect.ErrorDetail{Type: "google.rpc.RetryInfo", Value: []byte{8, 1}})

	for _, err := range []error{nil, errors.New("refused"), fmt.Errorf("call: %w", foreign)} {
		require.Equal(t, apiv1.ErrorReason_ERROR_REASON_UNSPECIFIED, client.Reason(err))
		require.Empty(t, client.Violations(err))
	}
}
