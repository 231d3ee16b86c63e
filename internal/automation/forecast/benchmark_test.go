package forecast_test

import (
	"encoding/json"
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/dakik-dev/dakik/internal/automation/command"
	"github.com/dakik-dev/dakik/internal/automation/forecast"
	"github.com/dakik-dev/dakik/internal/automation/jobdef"
	"github.com/dakik-dev/dakik/internal/automation/run"
	"github.com/dakik-dev/dakik/internal/column"
	"github.com/dakik-dev/dakik/internal/schedule"
)

// BenchmarkWeek has 1,000 controllers on 50 wells, each with its zones due at six.
func BenchmarkWeek(b *testing.B) {
	six := time.Date(2027, 3, 1, 6, 0, 0, 0, time.UTC)
	limits := run.IndexLimits(&run.Limit{ID: 1, GroupBy: "well", MaxActive: 2}, &run.Limit{ID: 2, PerDevice: true, MaxActive: 1})

	for _, zones := range []int{1, 8} {
		b.Run(fmt.Sprint("zones=", zones), func(b *testing.B) {
			for b.Loop() {
				state := &forecast.State{
					Now: six, Types: command.BuiltIn(), Limits: limits, Previous: map[int64]*run.Run{}, LatestStarts: map[column.Group]*run.Run{},
				}

				for i := range 1000 {
					d := &run.Device{ID: fmt.Sprint("box-", i), Labels: map[string]string{"well": fmt.Sprint(i % 50)}}
					d.Limits, state.Devices = limits.Selecting(d.Labels), append(state.Devices, d)

					for zone := range zones {
						state.Jobs = append(state.Jobs, &jobdef.Job{
							ID: int64(len(state.Jobs) + 1), DeviceID: d.ID, ScheduleType: schedule.Cron, ScheduleExpr: "0 6 * * *", NextRunAt: &six,
							CommandType: "VALVE_OPEN", CommandPayload: json.RawMessage(fmt.Sprintf(`{"valve": %d, "duration_sec": 600}`, zone+1)), AckTimeout: time.Minute,
						})
					}
				}

				entries, err := forecast.Run(b.Context(), state, six.AddDate(0, 0, 7))
				require.NoError(b, err)
				require.Len(b, entries, 7000*zones)
			}
		})
	}
}
