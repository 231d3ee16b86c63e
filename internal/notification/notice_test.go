package notification_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/dakik-dev/dakik/internal/mail/smtp/smtptest"
)

const (
	switchedOn  = "Daily mail: auto-approve was switched on"
	switchedOff = "Daily mail: auto-approve was switched off"
	alert       = "The daily mail could not be sent"
)

func TestAnnouncementsWaitForTheMailServerAndKeepTheirOrder(t *testing.T) {
	f := newFixture(t)
	f.addApprover("vekil@yonetim.example")
	f.smtp.SetDown(true)

	for _, on := range []string{"true", "true", "false"} {
		f.set(`"auto_approve": ` + on)
	}

	for range 6 {
		require.Error(t, f.tryTick())
	}

	f.smtp.SetDown(false)
	f.smtp.OnRecipient(func(string) error {
		f.smtp.OnRecipient(nil)

		return smtptest.Reply(450, "", "later")
	})
	require.Error(t, f.tryTick())
	require.Empty(t, f.subjects(approverEmail))

	f.tick(0)
	f.tick(0)

	require.Equal(t, []string{switchedOn, switchedOff}, f.subjects(approverEmail))
	require.Equal(t, []string{switchedOn, switchedOff}, f.subjects("vekil@yonetim.example"))
	require.Contains(t, f.inbox(approverEmail)[0].Text, "When: 1 March 2027 08:59 (Europe/Istanbul)")
}

func TestAnAnnouncementThatMayHaveGoneIsNotRepeated(t *testing.T) {
	f := newFixture(t)
	f.smtp.OnBody(replyFor(approverEmail, smtptest.ErrDrop))
	f.set(`"auto_approve": true`)
	f.tick(0)
	f.tick(0)

	require.Equal(t, []string{switchedOn}, f.subjects(approverEmail))
}

func TestOneAlertForEachStreakOfFailures(t *testing.T) {
	f := newFixture(t)
	f.Clock.Advance(time.Minute)

	fail := func(times int) {
		f.failStaff()

		for range times {
			require.Error(t, f.tryTick())
		}
	}

	fail(4)
	require.Empty(t, f.subjects(approverEmail))

	fail(1)
	require.Equal(t, []string{alert}, f.subjects(approverEmail))
	require.Regexp(t, "(?s)could not be prepared.*502.*keeps trying", f.inbox(approverEmail)[0].Text)

	fail(7)
	require.Len(t, f.subjects(approverEmail), 1)
	require.Equal(t, "prepare", f.failing()[0].GetDuty())
	require.EqualValues(t, 12, f.failing()[0].GetFailures())

	f.setStaff()
	f.tick(0)
	require.Empty(t, f.failing())
	require.Len(t, f.runs(), 1)

	f.set(`"failure_alert_threshold": 2`)
	f.Clock.Advance(day)
	fail(1)
	require.Len(t, f.subjects(approverEmail), 2)

	fail(1)
	require.Equal(t, alert, f.subjects(approverEmail)[2])
}

func TestAnAlertAboutTheMailServerSaysThatItIsLate(t *testing.T) {
	f := newFixture(t)
	f.approveToday()
	f.smtp.SetDown(true)

	for range 12 {
		require.Error(t, f.tryTick())
	}

	require.Equal(t, "deliver", f.failing()[1].GetDuty())
	require.NotNil(t, f.failing()[1].GetAlertedAt())

	f.smtp.SetDown(false)
	f.tick(time.Minute)

	require.Equal(t, []string{alert}, f.subjects(approverEmail)[1:])
	require.Contains(t, f.inbox(approverEmail)[1].Text, "no longer failing")
	require.Len(t, f.greetedAddresses(), 3)
}

func TestAMailboxThatKeepsFailingHidesNoLaterDaysFailure(t *testing.T) {
	f := newFixture(t)
	f.set(`"failure_alert_threshold": 2`)
	f.approveToday()
	f.smtp.OnRecipient(replyFor(address(3), smtptest.Reply(452, "4.2.2", "mailbox full")))

	alertsAfter := func(date string, people int) int {
		f.setStaff(numberedPeople(people)...)
		f.Clock.Advance(day)
		require.Error(t, f.tryTick())
		require.NoError(t, f.tryApprove(date))

		for range 4 {
			require.Error(t, f.tryTick())
		}

		return strings.Count(strings.Join(f.subjects(approverEmail), "\n"), alert)
	}

	require.Equal(t, 1, alertsAfter("2027-03-02", 2))
	require.Equal(t, 1, alertsAfter("2027-03-03", 2))
	require.Equal(t, 2, alertsAfter("2027-03-04", 3))
}
