package run_test

import (
	"encoding/json"
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/dakik-dev/dakik/internal/automation/command"
	"github.com/dakik-dev/dakik/internal/automation/jobdef"
	"github.com/dakik-dev/dakik/internal/automation/run"
	"github.com/dakik-dev/dakik/internal/column"
)

func TestWhatAnAdjustmentScales(t *testing.T) {
	type labels = map[string]string

	device := &run.Device{ID: "pump", Labels: labels{"farm": "north", "well": "w1"}}
	own := json.RawMessage(`{"valve": 2, "duration_sec": 45}`)

	for name, test := range map[string]struct {
		adjustments      []*run.Adjustment
		seconds, percent int32
	}{
		"none":                   {},
		"all, rounded":           {[]*run.Adjustment{{Percent: 70}}, 32, 70},
		"its device":             {[]*run.Adjustment{{Percent: 200, DeviceIDs: []string{"a", "pump"}}}, 90, 200},
		"another device":         {adjustments: []*run.Adjustment{{Percent: 200, DeviceIDs: []string{"a"}}}},
		"labels of both":         {[]*run.Adjustment{{Percent: 200, Labels: labels{"well": "w1", "crop": "peach"}}}, 90, 200},
		"a label that both have": {[]*run.Adjustment{{Percent: 200, Labels: labels{"farm": "north"}}}, 90, 200},
		"a device and a label":   {adjustments: []*run.Adjustment{{Percent: 200, DeviceIDs: []string{"pump"}, Labels: labels{"crop": "corn"}}}},
		"from the occurrence":    {[]*run.Adjustment{{Percent: 200, StartsAt: six}}, 90, 200},
		"until the occurrence":   {adjustments: []*run.Adjustment{{Percent: 200, Until: &six}}},
		"not yet":                {adjustments: []*run.Adjustment{{Percent: 200, StartsAt: six.Add(time.Second)}}},
		"two, rounded once":      {[]*run.Adjustment{{Percent: 70}, {Percent: 300}}, 95, 210},
		"two that cancel out":    {adjustments: []*run.Adjustment{{Percent: 50}, {Percent: 200}}},
		"never to no duration":   {[]*run.Adjustment{{Percent: 1}, {Percent: 1}}, 1, 1},
	} {
		t.Run(name, func(t *testing.T) {
			job := &jobdef.Job{CommandPayload: own, Labels: labels{"crop": "peach", "farm": "north"}}

			payload, shown := run.IndexAdjustments(test.adjustments...).Apply(device, job, command.BuiltIn()["VALVE_OPEN"], six)
			if test.seconds == 0 {
				require.Equal(t, own, payload)
				require.Nil(t, shown)

				return
			}

			require.Equal(t, fmt.Sprintf(`{"duration_sec":%d,"valve":2}`, test.seconds), string(payload))
			require.Equal(t, &column.Adjustment{Planned: 45 * time.Second, Adjusted: time.Duration(test.seconds) * time.Second, Percent: test.percent}, shown)
		})
	}
}

func TestAnAdjustmentLeavesSingleCommandsAndThoseWithNoDuration(t *testing.T) {
	halved := run.IndexAdjustments(&run.Adjustment{Percent: 50})

	for name, job := range map[string]*jobdef.Job{
		"PUMP_START": {OneOff: true, CommandPayload: json.RawMessage(`{"duration_sec":60}`)},
		"PUMP_STOP":  {CommandPayload: json.RawMessage(`{}`)},
		"UNKNOWN":    {CommandPayload: json.RawMessage(`{"duration_sec":60}`)},
	} {
		payload, shown := halved.Apply(&run.Device{}, job, command.BuiltIn()[name], six)
		require.Equal(t, job.CommandPayload, payload)
		require.Nil(t, shown)
	}
}

func BenchmarkAdjustingABurst(b *testing.B) {
	adjustments := []*run.Adjustment{{Percent: 70}}
	for well := range 999 {
		adjustments = append(adjustments, &run.Adjustment{Percent: 90, Labels: map[string]string{"well": fmt.Sprint(well)}})
	}

	index, kind := run.IndexAdjustments(adjustments...), command.BuiltIn()["PUMP_START"]
	device := &run.Device{ID: "pump", Labels: map[string]string{"farm": "north", "well": "7"}}
	job := &jobdef.Job{CommandPayload: json.RawMessage(`{"duration_sec": 600}`)}

	for b.Loop() {
		index.Apply(device, job, kind, six)
	}
}
