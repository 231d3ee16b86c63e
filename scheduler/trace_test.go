package scheduler_test

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/otel/codes"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/sdk/trace/tracetest"

	"github.com/dakik-dev/dakik/internal/list"
	"github.com/dakik-dev/dakik/internal/postgres/postgrestest"
	"github.com/dakik-dev/dakik/scheduler"
)

func TestOnlyAPassThatWorkedOrFailedIsTraced(t *testing.T) {
	t.Parallel()

	recorder, idle, passes := tracetest.NewSpanRecorder(), make(chan struct{}), 0

	stop := startReplica(t, postgrestest.URL(t), scheduler.Config{
		Traces: sdktrace.NewTracerProvider(sdktrace.WithSpanProcessor(recorder)),
		Loops: []scheduler.Loop{{Name: "work", Pass: func(context.Context) (time.Time, error) {
			switch passes++; passes {
			case 1:
				return time.Now(), nil
			case 2:
				return time.Time{}, errors.New("no")
			case 3:
				close(idle)
			}

			return time.Now().Add(time.Hour), nil
		}}},
	})

	<-idle
	stop()

	require.Equal(t, []codes.Code{codes.Unset, codes.Error},
		list.Map(recorder.Ended(), func(span sdktrace.ReadOnlySpan) codes.Code { return span.Status().Code }))
}
