package notification_test

import (
	"io"
	"net/http"
	"testing"
	"time"

	"connectrpc.com/connect/v2"
	"github.com/stretchr/testify/require"

	notificationv1 "github.com/dakik-dev/dakik/gen/dakik/notification/v1"
	"github.com/dakik-dev/dakik/internal/mail/smtp/smtptest"
)

func TestTheDayIsPreparedOnceAtTheApprovalTime(t *testing.T) {
	f := newFixture(t)
	f.addApprover("vekil@yonetim.example")
	f.block(address(3))

	f.tick(59 * time.Second)
	require.Empty(t, f.runs())

	f.tick(time.Second)
	f.setStaff(staffItem{"name": "Somebody else"})
	f.tick(time.Minute)

	require.Len(t, f.runs(), 1)
	require.Equal(t, pendingApproval, f.run("").GetStatus())
	require.EqualValues(t, 2, f.run(today).GetApproversMailed())

	snapshot := f.recipients(today)[0]
	require.Equal(t, []string{"Çalışan 1", address(1), "Uzman", "Muhasebe"},
		[]string{snapshot.GetName(), snapshot.GetEmail(), snapshot.GetTitle(), snapshot.GetUnit()})

	require.Len(t, f.inbox("vekil@yonetim.example"), 1)
	require.Equal(t, []string{"Daily mail, 1 March 2027: your approval is needed"}, f.subjects(approverEmail))

	asking := f.inbox(approverEmail)[0]
	require.Contains(t, asking.Text, "To be mailed: 2\nExcluded: 1\n")
	require.Contains(t, asking.Text, "https://dakik.example.org/mail/"+today)
	require.Contains(t, asking.HTML, `href="https://dakik.example.org/mail/`+today)
	require.NotRegexp(t, "kisi|Çalışan|Muhasebe|vekil", asking.Text+asking.HTML)
}

func TestADayIsThatOfTheSettingsZone(t *testing.T) {
	f := newFixture(t)
	f.set(`"timezone": "America/Los_Angeles"`)

	asked := make(chan string, 1)

	f.setStaffHandler(func(w http.ResponseWriter, r *http.Request) {
		asked <- r.URL.Path

		_, _ = io.WriteString(w, "[]")
	})
	f.tick(0)

	require.Equal(t, "/2027-02-28", <-asked)
	require.Equal(t, "2027-02-28", f.run("").GetDate())
}

func TestATimeThatDaylightSavingSkipsComesAsTheGapEnds(t *testing.T) {
	f := newFixture(t)
	f.set(`"timezone": "Europe/Berlin", "approval_time": "02:30"`)

	f.tick(f.Clock.Until(time.Date(2027, time.March, 28, 0, 59, 59, 0, time.UTC)))
	require.Equal(t, "2027-03-27", f.runs()[0].GetDate())

	f.tick(time.Second)
	require.Equal(t, pendingApproval, f.run("2027-03-28").GetStatus())
}

func TestAnEmptyListSaysWhy(t *testing.T) {
	f := newFixture(t)

	f.setStaff()
	f.tick(time.Minute)
	f.setStaff(staffItem{"name": "Ali"})
	f.tick(day)

	require.Contains(t, f.inbox(approverEmail)[0].Text, "Nobody is on today's list")
	require.Contains(t, f.inbox(approverEmail)[1].Text, "Everybody on today's list is excluded")
}

func TestAFailingStaffServiceWritesNoDay(t *testing.T) {
	f := newFixture(t)
	f.Clock.Advance(time.Minute)

	for _, handler := range []http.HandlerFunc{
		func(w http.ResponseWriter, _ *http.Request) { http.Error(w, "[]", http.StatusInternalServerError) },
		func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "<html>Please sign in</html>") },
		func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "null") },
		func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) },
	} {
		f.setStaffHandler(handler)
		require.ErrorContains(t, f.tryTick(), "cannot fetch the people of "+today)
	}

	require.Empty(t, f.runs())
	require.Zero(t, f.smtp.Count())
	require.EqualValues(t, 4, f.failing()[0].GetFailures())

	_, err := f.Notification.CreateRun(t.Context(), &notificationv1.CreateRunRequest{})
	requireError(t, err, connect.CodeUnavailable, "STAFF_UNAVAILABLE", "cannot fetch")
}

func TestNoApprovalMailMeansNoRecord(t *testing.T) {
	f := newFixture(t)
	f.addApprover("vekil@yonetim.example")
	f.Clock.Advance(time.Minute)

	f.smtp.SetDown(true)
	require.ErrorContains(t, f.tryTick(), "the approval mail could not be sent")

	f.smtp.SetDown(false)
	f.smtp.OnRecipient(func(string) error { return smtptest.Reply(550, "5.1.1", "no such user") })
	require.ErrorContains(t, f.tryTick(), "550 5.1.1")
	require.Empty(t, f.runs())

	f.smtp.OnRecipient(replyFor(approverEmail, smtptest.ErrDrop))
	f.tick(0)

	require.Len(t, f.recipients(today), 3)
	require.Equal(t, []int32{1, 1}, []int32{f.run(today).GetApproversMailed(), f.run(today).GetApproversMissed()})
}

func TestASlowApprovalMailDelaysNobody(t *testing.T) {
	f := newFixture(t)
	f.Clock.Advance(time.Minute)

	arrived, answer := f.hangAfterBody(approverEmail)
	ticked := f.tickInBackground()

	<-arrived
	require.Empty(t, f.runs())
	require.NoError(t, f.tickOn(f.StartReplica()))

	_, err := f.Notification.CreateRun(t.Context(), &notificationv1.CreateRunRequest{})
	requireError(t, err, connect.CodeAborted, "BEING_PREPARED", today)

	f.set(`"notification_time": "11:00"`)
	answer(nil)

	require.NoError(t, <-ticked)
	require.Len(t, f.runs(), 1)
	require.Len(t, f.inbox(approverEmail), 1)
}

func TestTheApprovalMailStopsWhenItsTransactionIsLost(t *testing.T) {
	f := newFixture(t)
	f.addApprover("vekil@yonetim.example")
	f.Clock.Advance(time.Minute)

	arrived, _ := f.hangAfterBody(approverEmail)
	ticked := f.tickInBackground()

	<-arrived
	require.NoError(t, f.exec(`SELECT pg_terminate_backend(pid) FROM pg_locks
		WHERE relation = 'notification_runs'::regclass AND mode = 'RowExclusiveLock'
			AND database = (SELECT oid FROM pg_database WHERE datname = current_database())`))

	// The mail server never answers, and the send timeout is twice as long as this wait.
	f.await(func() bool { return len(ticked) > 0 })
	require.Error(t, <-ticked)
	require.Empty(t, f.runs())
	require.Empty(t, f.inbox("vekil@yonetim.example"))
}

func TestCreateRunPreparesTodayNow(t *testing.T) {
	f := newFixture(t)
	create := func(request *notificationv1.CreateRunRequest) (*notificationv1.Run, error) {
		response, err := f.Notification.CreateRun(t.Context(), request)

		return response.GetRun(), err
	}

	f.set(`"enabled": false`)

	_, err := create(&notificationv1.CreateRunRequest{})
	requireError(t, err, connect.CodeFailedPrecondition, "MAIL_DISABLED", "switched off")

	tried, err := create(&notificationv1.CreateRunRequest{ValidateOnly: true})
	require.NoError(t, err)
	require.EqualValues(t, 3, tried.GetCounts().GetPending())
	require.Empty(t, f.runs())

	f.set(`"enabled": true`)

	for range 2 {
		made, err := create(&notificationv1.CreateRunRequest{RequestId: "once"})
		require.NoError(t, err)
		require.Equal(t, today, made.GetDate())
	}

	_, err = create(&notificationv1.CreateRunRequest{})
	requireError(t, err, connect.CodeAlreadyExists, "ALREADY_EXISTS", today)

	f.tick(time.Minute)
	require.Equal(t, 1, f.smtp.Count())
	require.Len(t, f.audited("CreateRun"), 1)
}

func TestAServerThatNeverAnswersGivesAnApproverThreeCopiesAtMost(t *testing.T) {
	f := newFixture(t)
	f.smtp.OnBody(replyFor(approverEmail, smtptest.ErrDrop))
	f.Clock.Advance(time.Minute)

	for tick := range 6 {
		require.Equal(t, tick < 2, f.tryTick() != nil)
	}

	require.Len(t, f.inbox(approverEmail), 3)
	require.Equal(t, []int32{0, 1}, []int32{f.run(today).GetApproversMailed(), f.run(today).GetApproversMissed()})
}
