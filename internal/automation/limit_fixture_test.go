package automation_test

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/stretchr/testify/require"

	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/internal/list"
)

const (
	perWell     = `"name": "well", "group_by": "well", "command_type": "PUMP_START"`
	onePerWell  = perWell + `, "max_active": 1`
	onePerLine  = `"name": "feeder", "group_by": "feeder", "command_type": "PUMP_START", "max_active": 1`
	zonesInTurn = `"name": "zones", "per_device": true, "command_type": "VALVE_OPEN", "max_active": 1`
)

func (f *fixture) limit(fields string) *automationv1.Limit {
	f.t.Helper()

	created, err := f.Automation.CreateLimit(f.t.Context(), &automationv1.CreateLimitRequest{Limit: parse(f.t, &automationv1.Limit{}, fields)})
	require.NoError(f.t, err)

	return created.GetLimit()
}

// labelled registers devices with labels such as "well=1 feeder=a".
func (f *fixture) labelled(labels string, ids ...string) {
	f.t.Helper()

	for _, id := range ids {
		_, err := f.Device.CreateDevice(f.t.Context(), &automationv1.CreateDeviceRequest{Device: &automationv1.Device{Id: id, Labels: pairsOf(labels)}})
		require.NoError(f.t, err)
	}
}

func pairsOf(labels string) map[string]string {
	pairs := map[string]string{}

	for pair := range strings.FieldsSeq(labels) {
		key, value, _ := strings.Cut(pair, "=")
		pairs[key] = value
	}

	return pairs
}

func pumping(id string, duration time.Duration) string {
	return fmt.Sprintf(`"device_id": %q, "command_type": "PUMP_START", "command_payload": {"duration_sec": %.0f}`, id, duration.Seconds())
}

func opening(id string, valve int, duration time.Duration) string {
	return fmt.Sprintf(`"device_id": %q, "command_type": "VALVE_OPEN", "command_payload": {"valve": %d, "duration_sec": %.0f}`, id, valve, duration.Seconds())
}

// nameOf is a command's device, with the valve if it has one.
func nameOf(command *automationv1.Command) string {
	if valve := command.GetCommandPayload().GetFields()["valve"]; valve != nil {
		return fmt.Sprint(command.GetDeviceId(), "/", valve.GetNumberValue())
	}

	return command.GetDeviceId()
}

// answerAll moves the clock, and acknowledges commands until no more come. It returns them in the order in which they came.
func (f *fixture) answerAll(by time.Duration) (all []*automationv1.Command) {
	f.t.Helper()

	for commands := f.advance(by); len(commands) > 0; commands = f.advance(0) {
		for _, command := range commands {
			f.ack(command)
		}

		all = append(all, commands...)
	}

	return all
}

// starts is answerAll, where exactly those commands must come, in any order.
func (f *fixture) starts(by time.Duration, want ...string) {
	f.t.Helper()
	require.Equal(f.t, strings.Join(want, " "), strings.Join(slices.Sorted(slices.Values(list.Map(f.answerAll(by), nameOf))), " "))
}

func (f *fixture) requireWaitsFor(limitName string, job *automationv1.Job) {
	f.t.Helper()

	runs := f.runs(job)
	last := runs[len(runs)-1]
	require.Equal(f.t, automationv1.WaitReason_WAIT_REASON_LIMIT, last.GetWaitReason())
	require.Equal(f.t, limitName, last.GetLimitName())
}
