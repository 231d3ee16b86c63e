// Package stage says where a day stands for a reader, so that the panel, the command line and the approvers' mails
// all say the same. It needs no database.
package stage

import notificationv1 "github.com/dakik-dev/dakik/gen/dakik/notification/v1"

// Conditions are what a day's stage depends on besides the day.
type Conditions struct {
	Enabled, AutoApprove bool
	// Failing says that the last try to deliver the day failed.
	Failing bool
}

// Of returns the stage of a day whose other fields are filled in.
func Of(run *notificationv1.Run, conditions Conditions) notificationv1.RunStage {
	reason := run.GetCancelReason()

	switch {
	case run.GetOutcomeUnknown():
		return notificationv1.RunStage_RUN_STAGE_UNKNOWN
	case reason == notificationv1.CancelReason_CANCEL_REASON_MANUAL:
		return notificationv1.RunStage_RUN_STAGE_CANCELLED
	case reason != notificationv1.CancelReason_CANCEL_REASON_UNSPECIFIED && reason != notificationv1.CancelReason_CANCEL_REASON_NOT_APPROVED:
		return notificationv1.RunStage_RUN_STAGE_MISSED
	case People(run) == 0:
		return notificationv1.RunStage_RUN_STAGE_NOBODY
	case run.GetApprovedAt() != nil:
		return ofApproved(run, conditions)
	case run.GetPassed(), run.GetStatus() == notificationv1.RunStatus_RUN_STATUS_CANCELLED:
		return notificationv1.RunStage_RUN_STAGE_MISSED
	case conditions.Enabled && conditions.AutoApprove && !run.GetUnusuallyLarge():
		return notificationv1.RunStage_RUN_STAGE_AUTOMATIC
	default:
		return notificationv1.RunStage_RUN_STAGE_WAITING
	}
}

// ofApproved goes by the counts, since a resend leaves a sent day's status alone.
func ofApproved(run *notificationv1.Run, conditions Conditions) notificationv1.RunStage {
	counts := run.GetCounts()

	switch {
	case counts.GetSent() == People(run):
		return notificationv1.RunStage_RUN_STAGE_SENT
	case counts.GetPending()+counts.GetSending() == 0:
		return notificationv1.RunStage_RUN_STAGE_PARTLY_SENT
	case run.GetPurgedAt() != nil:
		return notificationv1.RunStage_RUN_STAGE_UNFINISHED
	case !conditions.Enabled:
		return notificationv1.RunStage_RUN_STAGE_PAUSED
	case counts.GetSending() > 0:
		return notificationv1.RunStage_RUN_STAGE_SENDING
	case !run.GetDue() && run.GetStatus() == notificationv1.RunStatus_RUN_STATUS_APPROVED:
		return notificationv1.RunStage_RUN_STAGE_APPROVED
	case conditions.Failing:
		return notificationv1.RunStage_RUN_STAGE_RETRYING
	default:
		return notificationv1.RunStage_RUN_STAGE_SENDING
	}
}

// People is how many of a day's people are not excluded.
func People(run *notificationv1.Run) int32 {
	return run.GetCounts().GetTotal() - run.GetCounts().GetExcluded()
}

// GoesNow reports whether a day's pending people are mailed without anybody doing anything more.
func GoesNow(run *notificationv1.Run) bool {
	switch run.GetStage() {
	case notificationv1.RunStage_RUN_STAGE_SENDING, notificationv1.RunStage_RUN_STAGE_RETRYING:
		return true
	default:
		return run.GetStage() == notificationv1.RunStage_RUN_STAGE_AUTOMATIC && run.GetDue()
	}
}

// Lost reports whether a day has passed without its mail, or may have, although nobody meant it to.
func Lost(run *notificationv1.Run) bool {
	switch run.GetCancelReason() {
	case notificationv1.CancelReason_CANCEL_REASON_SWITCHED_OFF, notificationv1.CancelReason_CANCEL_REASON_ZONE_CHANGED:
		return false
	default:
		return run.GetStage() == notificationv1.RunStage_RUN_STAGE_MISSED || run.GetStage() == notificationv1.RunStage_RUN_STAGE_UNKNOWN
	}
}
