package history

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	adminv1 "github.com/dakik-dev/dakik/gen/dakik/admin/v1"
	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
)

func TestCheckTold(t *testing.T) {
	t.Parallel()

	at := time.UnixMilli
	told := func(when, alertID, previous, revision int64) Message {
		return Message{At: at(when), Events: []*adminv1.AlertEvent{{PreviousRevision: previous, Alert: &adminv1.Alert{Id: alertID, Revision: revision}}}}
	}

	item := LostRun{RunID: 1, AlertID: 7, Revision: 3, At: at(300)}

	for name, test := range map[string]struct {
		code     string
		items    []LostRun
		messages []Message
		want     string
	}{
		"told":                {"EXPIRED", []LostRun{item}, []Message{told(400, 7, 2, 3)}, ""},
		"told with others":    {"MISSED", []LostRun{item}, []Message{told(400, 7, 1, 5)}, ""},
		"told afresh":         {"RESTORED", []LostRun{item}, []Message{told(400, 7, 0, 4)}, ""},
		"meant":               {"ON_HOLD", nil, nil, ""},
		"meant, and counted":  {"ON_HOLD", []LostRun{item}, nil, "is no fault"},
		"in no alert":         {"EXPIRED", nil, []Message{told(400, 7, 0, 5)}, "count it 0 times"},
		"counted twice":       {"EXPIRED", []LostRun{item, item}, []Message{told(400, 7, 0, 5)}, "count it 2 times"},
		"passed over":         {"EXPIRED", []LostRun{item}, []Message{told(250, 7, 0, 2), told(400, 7, 3, 4)}, "no message"},
		"another alert":       {"EXPIRED", []LostRun{item}, []Message{told(400, 8, 0, 5)}, "no message"},
		"a revision now lost": {"EXPIRED", []LostRun{item}, []Message{told(150, 7, 2, 3)}, "no message"},
	} {
		found := checkTold(&History{
			Messages: test.messages, Promotions: []Promotion{{Behind: at(100), Crashed: at(200)}},
			Stored: Stored{LostRuns: test.items, Runs: []*automationv1.Run{{Id: 1, Status: automationv1.RunStatus_RUN_STATUS_FAILED, ErrorCode: test.code}}},
		})

		if test.want == "" {
			require.Empty(t, found, name)
		} else {
			require.Len(t, found, 1, name)
			require.Contains(t, found[0].Text, test.want, name)
		}
	}
}
