package report_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/encoding/protojson"

	apiv1 "github.com/dakik-dev/dakik/gen/dakik/api/v1"
	notificationv1 "github.com/dakik-dev/dakik/gen/dakik/notification/v1"
	"github.com/dakik-dev/dakik/internal/notification/report"
)

func parseRun(t *testing.T, fields string) *notificationv1.Run {
	t.Helper()

	run := &notificationv1.Run{}
	require.NoError(t, protojson.Unmarshal([]byte("{"+fields+"}"), run))

	return run
}

func TestWhoIsNotMailedAndWhichDayIsLost(t *testing.T) {
	const purged = `, "purgedAt": "2027-05-01T00:00:00Z"`

	for _, test := range []struct {
		status, stage, more string
		notMailed, lost     int32
	}{
		{"PENDING_APPROVAL", "WAITING", "", 0, 0},
		{"PENDING_APPROVAL", "MISSED", "", 3, 1},
		{"CANCELLED", "MISSED", "", 3, 1},
		{"CANCELLED", "CANCELLED", "", 3, 0},
		{"CANCELLED", "UNKNOWN", `, "outcomeUnknown": true`, 0, 0},
		{"CANCELLED", "UNKNOWN", `, "outcomeUnknown": true` + purged, 0, 0},
		{"APPROVED", "PAUSED", "", 0, 0},
		{"APPROVED", "UNFINISHED", purged, 3, 0},
	} {
		run := parseRun(t, `"counts": {"total": 3, "pending": 3}, "status": "RUN_STATUS_`+test.status+`", "stage": "RUN_STAGE_`+test.stage+`"`+test.more)
		sums := report.Sum("2027-03", report.Day(run, nil))

		require.Equal(t, test.notMailed, sums.GetNotMailedCount(), test)
		require.Equal(t, test.lost, sums.GetLostDayCount(), test)
	}
}

func TestTheFileCountsEachPersonOnce(t *testing.T) {
	sums := report.Sum("2027-03",
		report.Day(parseRun(t, `"date": "2027-03-01", "stage": "RUN_STAGE_SENT", "dryRun": true, "counts": {"total": 3, "sent": 1, "excluded": 2}`), nil),
		report.Day(parseRun(t, `"date": "2027-03-02", "stage": "RUN_STAGE_UNKNOWN", "status": "RUN_STATUS_CANCELLED",
			"cancelReason": "CANCEL_REASON_WRITTEN_OFF", "outcomeUnknown": true, "counts": {"total": 4, "pending": 4}`), nil),
		report.Day(parseRun(t, `"date": "2027-03-03", "stage": "RUN_STAGE_SENDING",
			"counts": {"total": 21, "pending": 1, "sending": 2, "sent": 3, "rejected": 4, "unknown": 5, "excluded": 6}`),
			report.Exclusions{notificationv1.ExclusionReason_EXCLUSION_REASON_NO_EMAIL: 5, notificationv1.ExclusionReason_EXCLUSION_REASON_OVERDUE: 1}))

	var file strings.Builder

	require.NoError(t, report.WriteCSV(sums, apiv1.Separator_SEPARATOR_SEMICOLON, func(chunk []byte) error {
		_, err := file.Write(chunk)

		return err
	}))

	require.Equal(t, []string{
		"\uFEFFdate;stage;cancel_reason;dry_run;lost_days;people;sent;rejected;unknown;day_outcome_unknown;not_mailed;pending;excluded;" +
			"excluded_unspecified;excluded_no_email;excluded_invalid_address;excluded_blocklisted;excluded_external_address;excluded_duplicate;" +
			"excluded_manual;excluded_dry_run;excluded_removed;excluded_erased;excluded_overdue",
		"2027-03-01;sent;;true;0;3;1;0;0;0;0;0;2;2;0;0;0;0;0;0;0;0;0;0",
		"2027-03-02;unknown;written_off;false;0;4;0;0;0;4;0;0;0;0;0;0;0;0;0;0;0;0;0;0",
		"2027-03-03;sending;;false;0;21;3;4;5;0;0;3;6;0;5;0;0;0;0;0;0;0;0;1",
		"total;;;;0;28;4;4;5;4;0;3;8;2;5;0;0;0;0;0;0;0;0;1",
		"",
	}, strings.Split(file.String(), "\r\n"))
}
