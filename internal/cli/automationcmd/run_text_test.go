package automationcmd

import (
	"testing"

	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/encoding/protojson"

	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
)

func TestARunShowsItsWaitAdjustmentAndOutput(t *testing.T) {
	for fields, want := range map[string][]string{
		`"wait_reason": "WAIT_REASON_LIMIT", "limit_name": "wells", "limit_group": "north"`: {
			"Waiting", `waiting for a place under the limit "wells" in north`,
		},
		`"adjustment": {"planned": "3600s", "adjusted": "2520s", "percent": 70}`: {"Duration", "42m, adjusted from 1h (70%)"},
		`"output": {"litres": 1200}`: {"Output", `{"litres":1200}`},
	} {
		run := &automationv1.Run{}
		require.NoError(t, protojson.Unmarshal([]byte("{"+fields+"}"), run))
		require.Contains(t, runDetails(run), []string{want[0] + ":", want[1]})
	}
}
