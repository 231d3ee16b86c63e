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
	o := newOffice(t)
	o.addApprover("vekil@yonetim.example")
	o.block(address(3))

	o.tick(59 * time.Second)
	require.Empty(t, o.runs())

	o.tick(time.Second)
	o.employ(person{"name": "Somebody else"})
	o.tick(time.Minute)

	require.Len(t, o.runs(), 1)
	require.Equal(t, pendingApproval, o.run("").GetStatus())
	require.EqualValues(t, 2, o.run(today).GetApproversMailed())

	snapshot := o.recipients(today)[0]
	require.Equal(t, []string{"Çalışan 1", address(1), "Uzman", "Muhasebe"},
		[]string{snapshot.GetName(), snapshot.GetEmail(), snapshot.GetTitle(), snapshot.GetUnit()})

	require.Len(t, o.inbox("vekil@yonetim.example"), 1)
	require.Equal(t, []string{"Daily mail, 1 March 2027: your approval is needed"}, o.subjects(chief))

	asking := o.inbox(chief)[0]
	require.Contains(t, asking.Text, "To be mailed: 2\nExcluded: 1\n")
	require.Contains(t, asking.Text, "https://dakik.example.org/mail/"+today)
	require.Contains(t, asking.HTML, `href="https://dakik.example.org/mail/`+today)
	require.NotRegexp(t, "kisi|Çalışan|Muhasebe|vekil", asking.Text+asking.HTML)
}

func TestADayIsThatOfTheSettingsZone(t *testing.T) {
	o := newOffice(t)
	o.set(`"timezone": "America/Los_Angeles"`)

	asked := make(chan string, 1)

	o.answerWith(func(w http.ResponseWriter, r *http.Request) {
		asked <- r.URL.Path

		_, _ = io.WriteString(w, "[]")
	})
	o.tick(0)

	require.Equal(t, "/2027-02-28", <-asked)
	require.Equal(t, "2027-02-28", o.run("").GetDate())
}

func TestATimeThatDaylightSavingSkipsComesAsTheGapEnds(t *testing.T) {
	o := newOffice(t)
	o.set(`"timezone": "Europe/Berlin", "approval_time": "02:30"`)

	o.tick(o.Clock.Until(time.Date(2027, time.March, 28, 0, 59, 59, 0, time.UTC)))
	require.Empty(t, o.runs())

	o.tick(time.Second)
	require.Equal(t, pendingApproval, o.run("2027-03-28").GetStatus())
}

func TestAnEmptyListSaysWhy(t *testing.T) {
	o := newOffice(t)

	o.employ()
	o.tick(time.Minute)
	o.employ(person{"name": "Ali"})
	o.tick(day)

	require.Contains(t, o.inbox(chief)[0].Text, "Nobody is on today's list")
	require.Contains(t, o.inbox(chief)[1].Text, "Everybody on today's list is excluded")
}

func TestAFailingStaffServiceWritesNoDay(t *testing.T) {
	o := newOffice(t)
	o.Clock.Advance(time.Minute)

	for _, handler := range []http.HandlerFunc{
		func(w http.ResponseWriter, _ *http.Request) { http.Error(w, "[]", http.StatusInternalServerError) },
		func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "<html>Please sign in</html>") },
		func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "null") },
		func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) },
	} {
		o.answerWith(handler)
		require.ErrorContains(t, o.tryTick(), "cannot fetch the people of "+today)
	}

	require.Empty(t, o.runs())
	require.Zero(t, o.mailbox.Count())
	require.EqualValues(t, 4, o.failing()[0].GetFailures())

	_, err := o.Notification.CreateRun(t.Context(), &notificationv1.CreateRunRequest{})
	requireRefusal(t, err, connect.CodeUnavailable, "STAFF_UNAVAILABLE", "cannot fetch")
}

func TestNoApprovalMailMeansNoRecord(t *testing.T) {
	o := newOffice(t)
	o.addApprover("vekil@yonetim.example")
	o.Clock.Advance(time.Minute)

	o.mailbox.SetDown(true)
	require.ErrorContains(t, o.tryTick(), "the approval mail could not be sent")

	o.mailbox.SetDown(false)
	o.mailbox.OnRecipient(func(string) error { return smtptest.Reply(550, "5.1.1", "no such user") })
	require.ErrorContains(t, o.tryTick(), "550 5.1.1")
	require.Empty(t, o.runs())

	o.mailbox.OnRecipient(refuse(chief, smtptest.ErrDrop))
	o.tick(0)

	require.Len(t, o.recipients(today), 3)
	require.Equal(t, []int32{1, 1}, []int32{o.run(today).GetApproversMailed(), o.run(today).GetApproversMissed()})
}

// The server takes longer to answer than any other transaction may idle.
func TestASlowApprovalMailKeepsItsTransactionAndHoldsUpNobody(t *testing.T) {
	o := newOffice(t)
	o.Clock.Advance(time.Minute)

	arrived, answer := o.hangAfterBody(chief)
	ticked := o.tickInBackground()

	<-arrived
	require.Empty(t, o.runs())
	require.NoError(t, o.tickOn(o.StartReplica()))

	_, err := o.Notification.CreateRun(t.Context(), &notificationv1.CreateRunRequest{})
	requireRefusal(t, err, connect.CodeAborted, "BEING_PREPARED", today)

	o.set(`"notification_time": "11:00"`)
	time.Sleep(2500 * time.Millisecond)
	answer(nil)

	require.NoError(t, <-ticked)
	require.Len(t, o.runs(), 1)
	require.Len(t, o.inbox(chief), 1)
}

func TestCreateRunPreparesTodayNow(t *testing.T) {
	o := newOffice(t)
	create := func(request *notificationv1.CreateRunRequest) (*notificationv1.Run, error) {
		response, err := o.Notification.CreateRun(t.Context(), request)

		return response.GetRun(), err
	}

	o.set(`"enabled": false`)

	_, err := create(&notificationv1.CreateRunRequest{})
	requireRefusal(t, err, connect.CodeFailedPrecondition, "MAIL_DISABLED", "switched off")

	tried, err := create(&notificationv1.CreateRunRequest{ValidateOnly: true})
	require.NoError(t, err)
	require.EqualValues(t, 3, tried.GetCounts().GetPending())
	require.Empty(t, o.runs())

	o.set(`"enabled": true`)

	for range 2 {
		made, err := create(&notificationv1.CreateRunRequest{RequestId: "once"})
		require.NoError(t, err)
		require.Equal(t, today, made.GetDate())
	}

	_, err = create(&notificationv1.CreateRunRequest{})
	requireRefusal(t, err, connect.CodeAlreadyExists, "ALREADY_EXISTS", today)

	o.tick(time.Minute)
	require.Equal(t, 1, o.mailbox.Count())
	require.Len(t, o.audited("CreateRun"), 1)
}

func TestAServerThatNeverAnswersGivesAnApproverThreeCopiesAtMost(t *testing.T) {
	o := newOffice(t)
	o.mailbox.OnBody(refuse(chief, smtptest.ErrDrop))
	o.Clock.Advance(time.Minute)

	for tick := range 6 {
		require.Equal(t, tick < 2, o.tryTick() != nil)
	}

	require.Len(t, o.inbox(chief), 3)
	require.Equal(t, []int32{0, 1}, []int32{o.run(today).GetApproversMailed(), o.run(today).GetApproversMissed()})
}
