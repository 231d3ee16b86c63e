package stage_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/encoding/prototext"

	notificationv1 "github.com/dakik-dev/dakik/gen/dakik/notification/v1"
	"github.com/dakik-dev/dakik/internal/notification/stage"
)

func TestStages(t *testing.T) {
	const (
		two       = " counts {total: 2 pending: 2}"
		pending   = "status: RUN_STATUS_PENDING_APPROVAL"
		approved  = "status: RUN_STATUS_APPROVED approved_at {}"
		sent      = "status: RUN_STATUS_SENT approved_at {}"
		cancelled = "status: RUN_STATUS_CANCELLED cancel_reason: CANCEL_REASON_"
	)

	off, on, automatic := stage.Conditions{AutoApprove: true}, stage.Conditions{Enabled: true}, stage.Conditions{Enabled: true, AutoApprove: true}
	failing := stage.Conditions{Enabled: true, Failing: true}

	for _, test := range []struct {
		run        string
		conditions stage.Conditions
		stage      string
	}{
		{pending + two, on, "WAITING"},
		{pending + two, off, "WAITING"},
		{pending + two, automatic, "AUTOMATIC"},
		{pending + two + " unusually_large: true", automatic, "WAITING"},
		{pending + two + " passed: true", automatic, "MISSED"},
		{pending + " counts {total: 1 excluded: 1}", on, "NOBODY"},
		{approved + two, on, "APPROVED"},
		{approved + two, failing, "APPROVED"},
		{approved + two + " due: true", on, "SENDING"},
		{approved + two + " due: true", off, "PAUSED"},
		{approved + two + " due: true", failing, "RETRYING"},
		{approved + two + " due: true purged_at {}", on, "UNFINISHED"},
		{sent + " counts {total: 2 sent: 1 excluded: 1}", on, "SENT"},
		{sent + " counts {total: 2 sent: 1 unknown: 1}", on, "PARTLY_SENT"},
		{sent + " counts {total: 2 sent: 1 pending: 1}", on, "SENDING"},
		{cancelled + "MANUAL" + two, on, "CANCELLED"},
		{cancelled + "NOT_APPROVED" + two, on, "MISSED"},
		{cancelled + "NOT_APPROVED", on, "NOBODY"},
		{cancelled + "NOT_RUNNING", on, "MISSED"},
		{cancelled + "WRITTEN_OFF outcome_unknown: true", on, "UNKNOWN"},
	} {
		run := &notificationv1.Run{}
		require.NoError(t, prototext.Unmarshal([]byte(test.run), run))
		assert.Equal(t, "RUN_STAGE_"+test.stage, stage.Of(run, test.conditions).String(), "%s, %+v", test.run, test.conditions)
	}
}
