package notification_test

import (
	"testing"
	"time"

	"connectrpc.com/connect/v2"
	"github.com/stretchr/testify/require"

	apiv1 "github.com/dakik-dev/dakik/gen/dakik/api/v1"
	notificationv1 "github.com/dakik-dev/dakik/gen/dakik/notification/v1"
)

func (f *fixture) tryCancel(date string) error {
	_, err := f.Notification.CancelRun(f.t.Context(), &notificationv1.CancelRunRequest{Date: date})

	return err
}

func TestAnApprovedDayGoesAtTheNotificationTime(t *testing.T) {
	f := newFixture(t)
	f.tick(time.Minute)

	approver := f.Dial(f.NewKey("Müdür", apiv1.Role_ROLE_APPROVER).GetSecret())
	_, err := approver.Notification.ApproveRun(t.Context(), &notificationv1.ApproveRunRequest{Date: today})
	require.NoError(t, err)

	f.tick(time.Hour - time.Second)
	require.Empty(t, f.greetedAddresses())
	require.Equal(t, approved, f.run(today).GetStatus())

	f.tick(time.Second)
	f.tick(time.Minute)

	require.Equal(t, []string{address(1), address(2), address(3)}, f.greetedAddresses())
	require.Equal(t, 2, f.smtp.Connections(), "one for the approval mail, and one for all the greetings")

	run, trace := f.run(today), f.recipients(today)[0]
	require.Equal(t, sent, run.GetStatus())
	require.Equal(t, "Müdür", run.GetApprovedBy())
	require.Equal(t, []int32{3, 3}, []int32{run.GetCounts().GetTotal(), run.GetCounts().GetSent()})
	require.Equal(t, f.inbox(address(1))[0].MessageID, trace.GetMessageId())
	require.Regexp(t, "^250 ", trace.GetReply())
	require.NotNil(t, trace.GetSentAt())
	require.Equal(t, "notification-runs/"+today, f.audited("ApproveRun")[0].GetResource())
	require.Contains(t, f.Metrics(), `dakik_mail_attempts_total{kind="greeting",outcome="sent"} 3`)

	viewer := f.Dial(f.NewKey("board", apiv1.Role_ROLE_VIEWER).GetSecret()).Notification

	seen, err := viewer.GetRun(t.Context(), &notificationv1.GetRunRequest{Date: today})
	require.NoError(t, err)

	listed, err := viewer.ListRuns(t.Context(), &notificationv1.ListRunsRequest{Status: sent})
	require.NoError(t, err)
	require.Empty(t, seen.GetRun().GetApprovedBy()+listed.GetRuns()[0].GetApprovedBy())
}

func TestADayIsDecidedOnce(t *testing.T) {
	f := newFixture(t)

	requireError(t, f.tryApprove(today), connect.CodeNotFound, "NOT_FOUND", today)
	requireError(t, f.tryApprove("01/03/2027"), connect.CodeInvalidArgument, "INVALID_FIELD", "date")

	f.tick(time.Minute)
	require.NoError(t, f.tryCancel(today))
	requireError(t, f.tryApprove(today), connect.CodeFailedPrecondition, "ALREADY_DECIDED", "cancelled")

	f.tick(day)
	require.NoError(t, f.tryApprove("2027-03-02"))
	requireError(t, f.tryApprove("2027-03-02"), connect.CodeFailedPrecondition, "ALREADY_DECIDED", "approved")
	requireError(t, f.tryCancel("2027-03-02"), connect.CodeFailedPrecondition, "ALREADY_DECIDED", "exclude")

	require.Empty(t, f.greetedAddresses())
	require.False(t, f.run(today).GetAutoCancelled())
}

func TestAPastDayIsCancelledAndCannotBeApproved(t *testing.T) {
	f := newFixture(t)
	f.tick(time.Minute)
	f.tick(15*time.Hour - time.Second)
	require.Equal(t, pendingApproval, f.run(today).GetStatus())

	f.Clock.Advance(time.Second)
	requireError(t, f.tryApprove(today), connect.CodeFailedPrecondition, "DAY_PASSED", today)

	f.set(`"enabled": false`)
	f.tick(0)

	require.Equal(t, cancelled, f.run(today).GetStatus())
	require.True(t, f.run(today).GetAutoCancelled())
	require.Empty(t, f.greetedAddresses())
}

func TestAutoApproveStaysOnUntilItIsSwitchedOff(t *testing.T) {
	f := newFixture(t)
	f.set(`"auto_approve": true`)

	f.tick(time.Minute)
	f.tick(time.Hour - time.Second)
	require.Equal(t, pendingApproval, f.run(today).GetStatus())
	require.Contains(t, f.subjects(approverEmail), "Daily mail, 1 March 2027: for your information")

	f.tick(time.Second)
	require.Equal(t, sent, f.run(today).GetStatus())
	require.True(t, f.run(today).GetAutoApproved())

	f.tick(day)
	require.Equal(t, sent, f.run("2027-03-02").GetStatus())

	f.tick(23 * time.Hour)
	require.NoError(t, f.tryCancel("2027-03-03"))
	f.tick(time.Hour)

	f.set(`"auto_approve": false`)
	f.tick(day)
	require.Equal(t, pendingApproval, f.run("2027-03-04").GetStatus())
	require.Len(t, f.greetedAddresses(), 6)
}

func TestAutoApproveNeverReachesBackOrPastTheKillSwitch(t *testing.T) {
	f := newFixture(t)
	f.tick(time.Minute)

	f.set(`"auto_approve": true, "enabled": false`)
	f.tick(2 * time.Hour)
	require.Equal(t, pendingApproval, f.run(today).GetStatus())
	require.Equal(t, 1, f.smtp.Count())

	f.set(`"enabled": true`)
	f.setStaff()
	f.tick(day)
	require.Equal(t, cancelled, f.run(today).GetStatus())
	require.Empty(t, f.greetedAddresses())
}

func TestApprovalFixesTheTemplates(t *testing.T) {
	f := newFixture(t)
	f.set(`"subject_template": "Approved for {{.Name}}"`)
	f.approveToday()
	f.set(`"subject_template": "Changed", "language": "LANGUAGE_TURKISH"`)
	f.tick(0)

	arrived := f.inbox(address(1))[0]
	require.Equal(t, "Approved for Çalışan 1", arrived.Subject)
	require.Contains(t, arrived.Text, "Dear Çalışan 1,")

	preview, err := f.Notification.PreviewMail(t.Context(), &notificationv1.PreviewMailRequest{RecipientId: 1})
	require.NoError(t, err)
	require.Equal(t, arrived.HTML, preview.GetMail().GetHtml())
}
