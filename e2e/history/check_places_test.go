package history

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
)

// The sabotage shows only that too many pumps are found.
func TestCheckPlaces(t *testing.T) {
	t.Parallel()

	at := time.UnixMilli
	run := func(pump string, from, until int64) PumpRun {
		return PumpRun{Attempt: Attempt{RunID: from, Number: 1}, Device: pump, From: at(from), Until: at(until)}
	}

	crowded := []PumpRun{run("a", 0, 1000), run("b", 300, 1300), run("c", 999, 2000)}
	lossAt := func(crashed int64) []Promotion {
		sent := Change{Attempt: crowded[1].Attempt, Status: "sent", At: at(290)}

		return []Promotion{{Behind: at(100), Crashed: at(crashed), Old: Witnessed{Changes: []Change{sent}}}}
	}

	for name, test := range map[string]struct {
		history History
		want    string
	}{
		"in turn":             {History{PumpRuns: []PumpRun{run("a", 0, 1000), run("b", 250, 1300), run("c", 1000, 2000)}}, ""},
		"started again":       {History{PumpRuns: []PumpRun{run("a", 0, 1000), run("b", 300, 1300), run("a", 600, 1600)}}, ""},
		"in another group":    {History{PumpRuns: []PumpRun{run("a", 0, 1000), run("z", 1, 1000)}}, ""},
		"too many":            {History{PumpRuns: crowded}, "had [a b c] on"},
		"forgotten in a loss": {History{PumpRuns: crowded, Promotions: lossAt(500)}, ""},
		"before the loss":     {History{PumpRuns: crowded, Promotions: lossAt(1500)}, "had [a b c] on"},
		"too close":           {History{PumpRuns: []PumpRun{run("a", 0, 100), run("b", 249, 1300)}}, "249ms after"},
		"left behind":         {History{StillQueued: []*automationv1.Run{{DeviceId: "a", CommandType: "PUMP_START"}}}, "left behind"},
	} {
		test.history.Groups = []Group{{Name: "the well", Pumps: []string{"a", "b", "c"}, MaxActive: 2, MinStartGap: 250 * time.Millisecond}}

		if found := checkPlaces(&test.history); test.want == "" {
			require.Empty(t, found, name)
		} else {
			require.Len(t, found, 1, name)
			require.Contains(t, found[0].Text, test.want, name)
		}
	}
}
