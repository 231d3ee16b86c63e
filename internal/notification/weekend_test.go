package notification_test

import (
	"encoding/json"
	"net/http"
	"strconv"
	"strings"
	"testing"
	"time"

	"connectrpc.com/connect/v2"
	"github.com/stretchr/testify/require"

	notificationv1 "github.com/dakik-dev/dakik/gen/dakik/notification/v1"
	"github.com/dakik-dev/dakik/internal/dakiktest"
	"github.com/dakik-dev/dakik/internal/list"
	"github.com/dakik-dev/dakik/internal/mail/smtp/smtptest"
)

const (
	friday   = "2027-03-05"
	saturday = "2027-03-06"
	sunday   = "2027-03-07"
	monday   = "2027-03-08"
)

// staffByDate lists one person for each day, whose number is that of the day in its month.
func staffByDate(w http.ResponseWriter, r *http.Request) {
	n, _ := strconv.Atoi(r.URL.Path[len("/2027-03-"):])
	_ = json.NewEncoder(w).Encode(numberedPeople(n)[n-1:])
}

// newFriday is a minute before Friday's approval time, in an office that was set up just then.
func newFriday(t *testing.T) *fixture {
	t.Helper()
	t.Parallel()

	f := startFixture(t, dakiktest.Start)
	f.Clock.Advance(4 * day)
	f.setStaffHandler(staffByDate)
	f.enable().set(`"working_days": [1, 2, 3, 4, 5]`)

	return f
}

func (f *fixture) tryApproveRange(first, last string) ([]string, error) {
	response, err := f.Notification.ApproveRun(f.t.Context(), &notificationv1.ApproveRunRequest{Date: first, LastDate: last})

	return list.Map(response.GetApproved(), (*notificationv1.Run).GetDate), err
}

func (f *fixture) tryPrepare(date string) error {
	_, err := f.Notification.CreateRun(f.t.Context(), &notificationv1.CreateRunRequest{Date: date})

	return err
}

func TestAWeekendIsApprovedOnFridayAndEachDayGoesOnItsDay(t *testing.T) {
	f := newFriday(t)
	f.set(`"holidays": ["08.03.2027"]`)
	f.tick(time.Minute)
	f.tick(0)

	require.Equal(t, []string{"Daily mail, 5 March 2027 to 8 March 2027: your approval is needed"}, f.subjects(approverEmail))
	require.Contains(t, f.lastApproverMail().Text, "Saturday 6 March 2027: 1 to be mailed, 0 excluded")
	require.NoError(t, f.tryCancel(sunday))

	approvedDates, err := f.tryApproveRange(friday, monday)
	require.NoError(t, err)
	require.Equal(t, []string{friday, saturday, monday}, approvedDates)
	require.Len(t, f.audited("ApproveRun"), 3)

	var greeted []string

	for n, says := range []string{"approve them today", "already been approved", "has been cancelled", "already been approved"} {
		require.Len(t, f.inbox(approverEmail), 1+n)
		require.Contains(t, f.lastApproverMail().Text, says)

		f.tick(time.Hour - time.Second)
		require.Equal(t, greeted, f.greetedAddresses())

		if n != 2 {
			greeted = append(greeted, address(5+n))
		}

		f.tick(time.Second)
		require.Equal(t, greeted, f.greetedAddresses())
		f.tick(23 * time.Hour)
	}

	require.Equal(t, "Daily mail, 6 March 2027: for your information", f.subjects(approverEmail)[1])
	require.Equal(t, "Daily mail, 9 March 2027: your approval is needed", f.lastApproverMail().Subject)
}

func TestAWeekendThatFridayLeftIsAskedForAgain(t *testing.T) {
	f := newFriday(t)
	f.tick(time.Minute)
	f.tick(day)

	require.Equal(t, "Daily mail, 6 March 2027 to 7 March 2027: your approval is needed", f.lastApproverMail().Subject)
	require.Contains(t, f.lastApproverMail().Text, "Friday 5 March 2027: nobody approved it (1 not mailed)")
}

func TestADayAheadThatCannotBeFetchedDoesNotHoldUpToday(t *testing.T) {
	f := newFriday(t)
	f.setStaffHandler(func(w http.ResponseWriter, r *http.Request) {
		if strings.HasSuffix(r.URL.Path, friday) {
			staffByDate(w, r)
		} else {
			w.WriteHeader(http.StatusBadGateway)
		}
	})
	f.Clock.Advance(time.Minute)

	for range 2 {
		require.ErrorContains(t, f.tryTick(), "cannot fetch the people of "+saturday)
		require.Equal(t, []string{"Daily mail, 5 March 2027: your approval is needed"}, f.subjects(approverEmail))
	}

	require.NoError(t, f.tryApprove(friday))
	f.setStaffHandler(staffByDate)
	f.tick(time.Minute)
	require.Contains(t, f.lastApproverMail().Text, "Friday 5 March 2027: 1 to be mailed, 0 excluded (already approved)")
	require.Equal(t, "WAITING", f.stage(sunday))
}

func TestADayIsPreparedUpTo16DaysAhead(t *testing.T) {
	f := newFriday(t)

	requireError(t, f.tryPrepare("2027-03-04"), connect.CodeFailedPrecondition, "DAY_PASSED", "has passed")
	requireError(t, f.tryPrepare("2027-03-22"), connect.CodeInvalidArgument, "INVALID_FIELD", "is 2027-03-21")
	require.NoError(t, f.tryPrepare("2027-03-21"))
	requireError(t, f.tryPrepare("2027-03-21"), connect.CodeAlreadyExists, "ALREADY_EXISTS", "2027-03-21")

	require.Equal(t, []string{"Daily mail, 21 March 2027: your approval is needed"}, f.subjects(approverEmail))
	require.Contains(t, f.lastApproverMail().Text, "on that day at 10:00")
	require.Equal(t, address(21), f.recipients("2027-03-21")[0].GetEmail())

	require.NoError(t, f.tryPrepare(""))
	require.Len(t, f.runs(), 4, "today brings its weekend")

	f.tick(time.Minute)
	require.Len(t, f.inbox(approverEmail), 2)
}

func TestARangeIsApprovedWholeOrNotAtAll(t *testing.T) {
	f := newFriday(t)
	f.tick(time.Minute)

	_, err := f.tryApproveRange(friday, monday)
	requireError(t, err, connect.CodeNotFound, "NOT_FOUND", monday)

	_, err = f.tryApproveRange(sunday, friday)
	requireError(t, err, connect.CodeInvalidArgument, "INVALID_FIELD", "before the first day")
	require.Empty(t, f.audited("ApproveRun"))

	_, err = f.tryApproveRange(friday, sunday)
	require.NoError(t, err)

	_, err = f.tryApproveRange(friday, sunday)
	requireError(t, err, connect.CodeFailedPrecondition, "ALREADY_DECIDED", friday)
}

func TestWhoeverTheStaffServiceDropsBeforeTheirDayIsNotGreeted(t *testing.T) {
	f := newFriday(t)
	f.setStaff(numberedPeople(2)...)
	f.tick(time.Minute)

	_, err := f.tryApproveRange(saturday, sunday)
	require.NoError(t, err)

	f.setStaff(numberedPeople(3)[1:]...)
	f.tick(day + time.Hour)
	require.Equal(t, []string{address(2)}, f.greetedAddresses())
	require.Equal(t, notificationv1.ExclusionReason_EXCLUSION_REASON_REMOVED, f.recipients(saturday)[0].GetExclusionReason())

	f.failStaff()
	f.tick(day)
	require.Equal(t, "SENT", f.stage(sunday), "without an answer, the day goes as it was approved")
}

func TestTheReminderNamesTheDaysThatStillWait(t *testing.T) {
	f := newFriday(t)

	_, err := f.trySet(`"reminder_time": "09:00"`)
	requireError(t, err, connect.CodeInvalidArgument, "TIMES_OUT_OF_ORDER", "reminder_time")

	f.set(`"reminder_time": "15.00"`)
	f.tick(time.Minute)
	require.NoError(t, f.tryApprove(friday))

	f.tick(6*time.Hour - time.Second)
	require.Len(t, f.inbox(approverEmail), 1)

	f.tick(time.Second)
	f.tick(time.Minute)
	require.Equal(t, []string{"Reminder: the daily mail still needs your approval"}, f.subjects(approverEmail)[1:])
	require.Regexp(t, `yet:\s+Saturday 6 March 2027: .*\s+Sunday 7 March`, f.lastApproverMail().Text)

	_, err = f.tryApproveRange(saturday, sunday)
	require.NoError(t, err)

	f.tick(day)
	require.Equal(t, []string{"Daily mail, 6 March 2027: for your information"}, f.subjects(approverEmail)[2:])
}

func TestTheWeekendsMailsInTurkish(t *testing.T) {
	f := newFriday(t)
	f.set(`"language": "LANGUAGE_TURKISH", "reminder_time": "15:00"`)
	f.tick(day + 7*time.Hour)

	mails := f.inbox(approverEmail)
	require.Equal(t, "Günlük e-posta, 6 Mart 2027 – 7 Mart 2027: onayınız bekleniyor", mails[0].Subject)
	require.Contains(t, mails[0].Text, "5 Mart 2027 Cuma: Dakik çalışmıyordu")
	require.Contains(t, mails[1].Text, "7 Mart 2027 Pazar: gönderilecek 1, gönderilmeyecek 0")
}

func TestAnUnusuallyLargeDayWaitsForAPerson(t *testing.T) {
	f := newFixture(t)
	f.set(`"auto_approve": true`)
	f.tick(2 * time.Hour)
	f.setStaff(numberedPeople(51)...)

	for _, date := range []string{"2027-03-02", "2027-03-03"} {
		f.tick(day)
		require.Len(t, f.greetedAddresses(), 3)
		require.True(t, f.run(date).GetUnusuallyLarge())
		require.Equal(t, "WAITING", f.stage(date))
		require.Contains(t, f.lastApproverMail().Subject, "your approval is needed")
		require.Contains(t, f.lastApproverMail().Text, "far more people")
	}

	require.NoError(t, f.tryApprove("2027-03-03"))
	f.tick(day)
	require.Len(t, f.greetedAddresses(), 3+51+51)
}

func TestAnEmptyAnswerOfTheStaffServiceDoesNotWipeAnApprovedDay(t *testing.T) {
	f := newFriday(t)
	f.setStaff(numberedPeople(3)...)
	f.tick(time.Minute)
	require.NoError(t, f.tryApprove(saturday))

	f.setStaff()
	f.tick(day + time.Hour)
	require.Len(t, f.greetedAddresses(), 3)
}

func TestAnApprovedWeekendThatDakikMissedGoesAtMondaysTimeAndIsAnnounced(t *testing.T) {
	f := newFriday(t)
	f.tick(time.Minute)

	_, err := f.tryApproveRange(saturday, sunday)
	require.NoError(t, err)

	f.tick(3*day - 6*time.Hour)
	f.tick(6 * time.Hour)
	require.Empty(t, f.greetedAddresses())
	require.Equal(t, "APPROVED", f.stage(saturday))
	require.Regexp(t, `go late, from 10:00 today.*\s+Saturday 6 March 2027: 1 to be mailed\s+Sunday`, f.lastApproverMail().Text)

	f.tick(time.Hour)
	require.Equal(t, []string{address(6), address(7)}, f.greetedAddresses())

	f.tick(day)
	require.NotContains(t, f.lastApproverMail().Text, "go late")
}

func TestAWeekendThatWouldHaveApprovedItselfIsLostToTheOutage(t *testing.T) {
	f := newFriday(t)
	f.set(`"auto_approve": true`)
	f.tick(2 * time.Hour)
	f.tick(3*day - 6*time.Hour)
	f.tick(6 * time.Hour)

	require.Equal(t, "- NOT_RUNNING NOT_RUNNING -", f.reasons())
	require.False(t, f.run(saturday).GetNeverPrepared())
	require.Contains(t, f.lastApproverMail().Text, "Saturday 6 March 2027: Dakik was not running")
}

func TestWhoeverIsPutBackIsNotDroppedAgainForTheStaffService(t *testing.T) {
	f := newFriday(t)
	f.setStaff(numberedPeople(2)...)
	f.tick(time.Minute)
	require.NoError(t, f.tryApprove(saturday))

	f.setStaff(numberedPeople(2)[1])
	f.smtp.RequireLogin("dakik", "another")
	f.Clock.Advance(day + time.Hour)
	require.Error(t, f.tryTick())

	_, err := f.Notification.IncludeRecipient(t.Context(), &notificationv1.IncludeRecipientRequest{Id: f.recipients(saturday)[0].GetId()})
	require.NoError(t, err)

	f.smtp.RequireLogin("dakik", "open-sesame")
	f.tick(0)
	require.Equal(t, []string{address(1), address(2)}, f.greetedAddresses())
}

func TestALateDayStaysDueAfterMidnight(t *testing.T) {
	f := newFriday(t)
	f.tick(time.Minute)
	require.NoError(t, f.tryApprove(saturday))
	f.smtp.OnRecipient(replyFor(address(6), smtptest.Reply(452, "4.2.2", "Mailbox full")))

	f.Clock.Advance(3*day + 14*time.Hour)
	require.Error(t, f.tryTick())
	require.Contains(t, f.lastApproverMail().Text, "going out late, now")

	f.smtp.OnRecipient(nil)
	f.tick(2 * time.Hour)
	require.Equal(t, []string{address(6)}, f.greetedAddresses())
}

func TestAnOutageAfterTheMailThatAskedForNothingBlamesNoApprover(t *testing.T) {
	f := newFixture(t)
	f.set(`"auto_approve": true`)
	f.tick(time.Minute)
	f.tick(day)

	require.Contains(t, f.lastApproverMail().Text, "Monday 1 March 2027: Dakik was not running")
}
