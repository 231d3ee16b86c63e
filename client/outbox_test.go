package client_test

import (
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"connectrpc.com/connect/v2"
	"github.com/stretchr/testify/require"

	"github.com/dakik-dev/dakik/client"
)

func TestResultsAreRepeatedUntilTaken(t *testing.T) {
	for name, outage := range map[string]func(*fakeGatewayService){
		"refused":    func(server *fakeGatewayService) { server.reportErr = errUnavailable },
		"unanswered": func(server *fakeGatewayService) { server.reportHangs = true },
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				server := startGateway(t, succeed)
				server.change(func() { outage(server) })

				server.send(command("pump", 1, 1))
				server.send(command("pump", 1, 1), command("pump", 2, 1))
				pass(time.Hour)
				require.Empty(t, server.answers())

				server.change(func() { server.reportErr, server.reportHangs = nil, false })
				pass(time.Minute)
				require.Equal(t, []string{"1/1 ok", "2/1 ok"}, server.answers())
			})
		})
	}
}

func TestActingPausesWhileTooManyResultsWait(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		server := startGateway(t, succeed)
		server.change(func() { server.reportErr = errUnavailable })

		server.send(burst(1, 100_000)...)
		server.send(burst(100_001, 500)...)
		require.Len(t, server.actions(), 100_000)

		server.change(func() { server.reportErr = nil })
		pass(10 * time.Second)

		require.Len(t, server.actions(), 100_500)
		require.Len(t, slices.Compact(slices.Sorted(slices.Values(server.answers()))), 100_500)
		require.Len(t, server.batches[0], 1000)
	})
}

func TestLongAndInvalidErrorsLoseNoBatch(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		server := startGateway(t, after(0, &client.Failure{
			Code:      "BAD\xff",
			Message:   "\xc3" + strings.Repeat("💧", 5000),
			Permanent: true,
		}))
		server.change(func() { server.reportErr = errUnavailable })

		server.send(burst(1, 1000)...)
		server.change(func() { server.reportErr = nil })
		pass(10 * time.Second)

		results := server.results()
		require.Len(t, results, 1000)
		require.Equal(t, "BAD\uFFFD", results[0].GetError().GetCode())
		require.Equal(t, "\uFFFD"+strings.Repeat("💧", 1999), results[0].GetError().GetMessage())
		require.True(t, results[0].GetError().GetPermanent())
	})
}

func TestRefusedReportStopsTheGateway(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		server := startGateway(t, succeed)
		server.change(func() { server.reportErr = connect.NewError(connect.CodeUnauthenticated, "revoked") })

		server.send(command("pump", 1, 1))

		require.Len(t, server.stopped, 1)
		require.Equal(t, connect.CodeUnauthenticated, connect.CodeOf(<-server.stopped))
	})
}
