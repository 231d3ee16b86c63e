//go:build upgrade

//nolint:thelper // Scenarios and their checks are test bodies, so a failure should name their line.
package upgrade

import (
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	notificationv1 "github.com/dakik-dev/dakik/gen/dakik/notification/v1"
	"github.com/dakik-dev/dakik/internal/mail/smtp/smtptest"
)

func dayCancelledByAPerson(t *testing.T, d *deployment) check {
	date := d.prepareToday(t)
	call(t, d.Notification.CancelRun, &notificationv1.CancelRunRequest{Date: date})

	return d.cancelledFor(t, date, notificationv1.CancelReason_CANCEL_REASON_MANUAL, notificationv1.RunStage_RUN_STAGE_CANCELLED)
}

// Three zones further east, the day is over and the next one's approval time has not come.
func dayThatNobodyApproved(t *testing.T, d *deployment) check {
	date := d.prepareToday(t)
	call(t, d.Notification.UpdateSettings, &notificationv1.UpdateSettingsRequest{
		Settings: &notificationv1.Settings{Timezone: lateEvening(time.Now(), 3).Location().String()},
	})

	return d.cancelledFor(t, date, notificationv1.CancelReason_CANCEL_REASON_NOT_APPROVED, notificationv1.RunStage_RUN_STAGE_MISSED)
}

func dayWrittenOffByARestore(t *testing.T, d *deployment) check {
	date, file, dakik := d.prepareToday(t), filepath.Join(t.TempDir(), "dakik.zip"), filepath.Join(releasedBin, "dakik")

	startProcess(t, nil, dakik, "backup", file, "--data-dir", d.dataDir).requireSuccess(t)
	d.server.stop(t)

	d.dataDir = filepath.Join(d.dataDir, "restored")
	startProcess(t, nil, dakik, "restore", file, "--data-dir", d.dataDir).requireSuccess(t)
	d.startServer(t, releasedBin)

	return d.cancelledFor(t, date, notificationv1.CancelReason_CANCEL_REASON_WRITTEN_OFF, notificationv1.RunStage_RUN_STAGE_UNKNOWN)
}

// cancelledFor waits until the released server has cancelled the day, and returns the check that today's knows why.
func (d *deployment) cancelledFor(t *testing.T, date string, reason notificationv1.CancelReason, stage notificationv1.RunStage) check {
	before := d.waitForDay(t, date, notificationv1.RunStatus_RUN_STATUS_CANCELLED)

	return func(t *testing.T) {
		after := call(t, d.Notification.GetRun, &notificationv1.GetRunRequest{Date: date}).GetRun()
		requireSame(t, before, after)
		require.Equal(t, reason.String(), after.GetCancelReason().String())
		require.Equal(t, stage.String(), after.GetStage().String())
		require.Equal(t, []string{approver}, d.mailedAddresses())
	}
}

// One mail got no answer and one was refused for good. Both were resent, and then put off.
func resendsUnderWay(t *testing.T, d *deployment) check {
	d.mailbox.OnBody(func(to string) error {
		return map[string]error{"burak@example.org": smtptest.ErrDrop, "cem@example.org": smtptest.Reply(550, "5.1.1", "No such user")}[to]
	})

	date := d.prepareToday(t)
	call(t, d.Notification.ApproveRun, &notificationv1.ApproveRunRequest{Date: date})
	d.waitForDay(t, date, notificationv1.RunStatus_RUN_STATUS_SENT)
	d.mailbox.OnBody(func(string) error { return smtptest.Reply(451, "4.3.0", "Try again later") })

	for _, address := range []string{"burak@example.org", "cem@example.org"} {
		call(t, d.Notification.ResendRecipient, &notificationv1.ResendRecipientRequest{Id: d.recipient(t, date, address).GetId()})
	}

	return func(t *testing.T) {
		require.True(t, d.recipient(t, date, "burak@example.org").GetEarlierOutcomeUnknown())
		require.False(t, d.recipient(t, date, "cem@example.org").GetEarlierOutcomeUnknown())

		call(t, d.Notification.ExcludeRecipients, &notificationv1.ExcludeRecipientsRequest{Date: date, AllPending: true})
		waitUntil(t, "the mail that may have arrived is unknown again, and the other excluded", func() bool {
			return d.recipient(t, date, "burak@example.org").GetStatus() == notificationv1.RecipientStatus_RECIPIENT_STATUS_UNKNOWN &&
				d.recipient(t, date, "cem@example.org").GetStatus() == notificationv1.RecipientStatus_RECIPIENT_STATUS_EXCLUDED
		})
	}
}
