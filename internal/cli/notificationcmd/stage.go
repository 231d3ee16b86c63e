package notificationcmd

import (
	"cmp"

	notificationv1 "github.com/dakik-dev/dakik/gen/dakik/notification/v1"
	"github.com/dakik-dev/dakik/internal/cli/format"
)

var stageTexts = map[notificationv1.RunStage]string{
	notificationv1.RunStage_RUN_STAGE_WAITING:     "waits for approval",
	notificationv1.RunStage_RUN_STAGE_AUTOMATIC:   "will approve itself",
	notificationv1.RunStage_RUN_STAGE_NOBODY:      "nobody to mail",
	notificationv1.RunStage_RUN_STAGE_APPROVED:    "goes out at its notification time",
	notificationv1.RunStage_RUN_STAGE_PAUSED:      "paused: the daily mail is off",
	notificationv1.RunStage_RUN_STAGE_SENDING:     "going out",
	notificationv1.RunStage_RUN_STAGE_RETRYING:    "some mails failed, and will be tried again",
	notificationv1.RunStage_RUN_STAGE_SENT:        "all mailed",
	notificationv1.RunStage_RUN_STAGE_PARTLY_SENT: "ended with rejected or unknown mails",
	notificationv1.RunStage_RUN_STAGE_UNFINISHED:  "its people were deleted before all had been mailed",
	notificationv1.RunStage_RUN_STAGE_CANCELLED:   "called off",
	notificationv1.RunStage_RUN_STAGE_UNKNOWN:     "outcome unknown",
	notificationv1.RunStage_RUN_STAGE_MISSED:      "LOST",
}

// cancelTexts has none for a day that a person cancelled, which names them instead.
var cancelTexts = map[notificationv1.CancelReason]string{
	notificationv1.CancelReason_CANCEL_REASON_NOT_APPROVED:       "as nobody approved it",
	notificationv1.CancelReason_CANCEL_REASON_WRITTEN_OFF:        "as the database went back in time",
	notificationv1.CancelReason_CANCEL_REASON_NOT_RUNNING:        "as Dakik was not running",
	notificationv1.CancelReason_CANCEL_REASON_PREPARATION_FAILED: "as it could not be prepared",
	notificationv1.CancelReason_CANCEL_REASON_SWITCHED_OFF:       "as the daily mail was off",
	notificationv1.CancelReason_CANCEL_REASON_ZONE_CHANGED:       "as a change of time zone skipped it",
}

// stageText says where a day stands. Scripts go by its status, whose words do not change.
func stageText(day *notificationv1.Run) string {
	stage := day.GetStage()
	if stage == notificationv1.RunStage_RUN_STAGE_APPROVED && day.GetPassed() {
		return "goes out late, after the next approval mail"
	}

	return format.Join(", ",
		cmp.Or(stageTexts[stage], format.Enum(stage)),
		format.If(stage == notificationv1.RunStage_RUN_STAGE_MISSED, cancelTexts[day.GetCancelReason()]),
		format.If(day.GetUnusuallyLarge(), "FAR MORE PEOPLE THAN USUAL"),
	)
}
