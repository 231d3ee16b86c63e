package client_test

import (
	"context"
	"math"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/dakik-dev/dakik/client"
	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
)

func (s *fakeGatewayService) outputs() (outputs []map[string]any) {
	for _, result := range s.results() {
		outputs = append(outputs, result.GetOutput().AsMap())
	}

	return outputs
}

func TestAnOutputGoesWithItsResultAndEachRepeat(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		server := startGateway(t, func(ctx context.Context, _ *automationv1.Command) error {
			client.SetOutput(ctx, map[string]any{"litres": 0, "bar": 2.5})
			client.SetOutput(ctx, map[string]any{"nan": math.NaN(), "func": pass, "nul": "\x00", "log": strings.Repeat("x", 9000)})
			time.AfterFunc(time.Hour, func() { client.SetOutput(ctx, map[string]any{"litres": int16(1200)}) })

			return nil
		})

		server.send(command("pump", 1, 1))
		server.send(command("pump", 1, 2))
		pass(time.Hour)
		server.send(command("pump", 1, 3))

		first, last := map[string]any{"litres": 0.0, "bar": 2.5}, map[string]any{"litres": 1200.0, "bar": 2.5}

		require.Equal(t, []string{"1/1 ok", "1/2 ok", "1/1 ok", "1/3 ok"}, server.answers())
		require.Equal(t, []map[string]any{first, first, last, last}, server.outputs())
	})
}

func TestALateOutputIsNotLostBehindItsUnreportedResult(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		server := startGateway(t, func(ctx context.Context, _ *automationv1.Command) error {
			time.AfterFunc(time.Second, func() { client.SetOutput(ctx, map[string]any{"litres": 3}) })

			return errLowPressure
		})

		server.change(func() { server.reportErr = errUnavailable })
		server.send(command("pump", 1, 1))
		pass(time.Minute)
		server.change(func() { server.reportErr = nil })
		pass(time.Minute)

		require.Equal(t, []string{"1/1 LOW_PRESSURE", "1/1 LOW_PRESSURE"}, server.answers())
		require.Equal(t, []map[string]any{{}, {"litres": 3.0}}, server.outputs())
	})
}
