package automation_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"connectrpc.com/connect/v2"
	"github.com/stretchr/testify/require"

	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/internal/list"
)

func TestRunsAreFilteredByTimeLabelsTypeAndHold(t *testing.T) {
	f := newFixture(t)
	f.create(`"device_id": "a"`, `"labels": {"crop": "peach", "farm": "south"}`)
	f.create(`"device_id": "b"`, restart, `"schedule_expr": "5 6 * * *"`)
	f.create(`"device_id": "c"`, `"schedule_expr": "10 6 * * *"`, `"labels": {"crop": "peach"}`)
	f.label("a", `{"farm": "north"}`)
	f.label("b", `{"farm": "north"}`)

	hold := f.hold(`"device_ids": ["c"]`).GetHold().GetId()

	f.ack(f.one(time.Minute))
	f.ack(f.one(5 * time.Minute))
	f.none(5 * time.Minute)

	fivePast := six.Add(5 * time.Minute).Format(time.RFC3339)

	for filter, want := range map[string]string{
		`"from": "` + fivePast + `"`:                    "cb",
		`"until": "` + fivePast + `"`:                   "a",
		`"labels": {"farm": "north"}`:                   "ba",
		`"labels": {"farm": "south"}`:                   "a",
		`"labels": {"crop": "peach"}`:                   "ca",
		`"labels": {"crop": "peach", "farm": "north"}`:  "a",
		`"labels": {"crop": "plum"}`:                    "",
		`"labels": {"farm": "north"}, "device_id": "b"`: "b",
		`"labels": {"farm": "north"}, "device_id": "c"`: "",
		`"command_type": "RESTART"`:                     "b",
		fmt.Sprint(`"hold_id": `, hold):                 "c",
	} {
		listed, err := f.Automation.ListRuns(t.Context(), parse(t, &automationv1.ListRunsRequest{}, filter))
		require.NoError(t, err)
		require.Equal(t, want, strings.Join(list.Map(listed.GetRuns(), (*automationv1.Run).GetDeviceId), ""), filter)

		file, err := f.exportRuns(filter)
		require.NoError(t, err)
		require.Equal(t, 1+len(want), strings.Count(file, "\n"), filter)
	}

	_, err := f.exportRuns(`"from": "` + fivePast + `", "until": "2020-01-01T00:00:00Z"`)
	requireAPIError(t, err, connect.CodeInvalidArgument, "until")
}
