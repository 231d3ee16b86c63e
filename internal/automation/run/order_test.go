package run_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/dakik-dev/dakik/internal/automation/run"
)

func TestWhichRunGoesFirst(t *testing.T) {
	urgent := func(r *run.Run) { r.Priority = 1 }
	stop := withCommand("PUMP_STOP", `{}`)

	for name, test := range map[string]struct {
		first, second *run.Run
		after         time.Duration
	}{
		"manual before priority and age": {first: queued(manual), second: queued(urgent, dueAt(-time.Minute))},
		"priority before age":            {first: queued(urgent), second: queued(dueAt(-time.Minute))},
		"priority before safety":         {first: queued(urgent), second: queued(stop)},
		"safety before age":              {first: queued(stop), second: queued(dueAt(-time.Minute))},
		"age before the job's id":        {first: queued(dueAt(-time.Minute)), second: queued(func(r *run.Run) { r.JobID = 1 })},
		"then the job's id":              {first: queued(func(r *run.Run) { r.JobID = 1 }), second: queued()},
		"a retry that is not due waits":  {first: queued(), second: queued(urgent, awaitingRetry), after: time.Minute - time.Microsecond},
		"a retry that is due keeps rank": {first: queued(urgent, awaitingRetry), second: queued(), after: time.Minute},
	} {
		t.Run(name, func(t *testing.T) {
			for _, runs := range [][2]run.Run{{*test.first, *test.second}, {*test.second, *test.first}} {
				sent := sendNext(deviceWith(&runs[0], &runs[1]), six.Add(test.after))
				require.Equal(t, test.first.TraceID, sent.TraceID)
			}
		})
	}
}
