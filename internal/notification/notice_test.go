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
	o := newOffice(t)
	o.addApprover("vekil@yonetim.example")
	o.mailbox.SetDown(true)

	for _, on := range []string{"true", "true", "false"} {
		o.set(`"auto_approve": ` + on)
	}

	for range 6 {
		require.Error(t, o.tryTick())
	}

	o.mailbox.SetDown(false)
	o.mailbox.OnRecipient(func(string) error {
		o.mailbox.OnRecipient(nil)

		return smtptest.Reply(450, "", "later")
	})
	require.Error(t, o.tryTick())
	require.Empty(t, o.subjects(chief))

	o.tick(0)
	o.tick(0)

	require.Equal(t, []string{switchedOn, switchedOff}, o.subjects(chief))
	require.Equal(t, []string{switchedOn, switchedOff}, o.subjects("vekil@yonetim.example"))
	require.Contains(t, o.inbox(chief)[0].Text, "When: 1 March 2027 08:59 (Europe/Istanbul)")
}

func TestAnAnnouncementThatMayHaveGoneIsNotRepeated(t *testing.T) {
	o := newOffice(t)
	o.mailbox.OnBody(refuse(chief, smtptest.ErrDrop))
	o.set(`"auto_approve": true`)
	o.tick(0)
	o.tick(0)

	require.Equal(t, []string{switchedOn}, o.subjects(chief))
}

func TestOneAlertForEachStreakOfFailures(t *testing.T) {
	o := newOffice(t)
	o.Clock.Advance(time.Minute)

	fail := func(times int) {
		o.breakStaff()

		for range times {
			require.Error(t, o.tryTick())
		}
	}

	fail(4)
	require.Empty(t, o.subjects(chief))

	fail(1)
	require.Equal(t, []string{alert}, o.subjects(chief))
	require.Regexp(t, "(?s)could not be prepared.*502.*keeps trying", o.inbox(chief)[0].Text)

	fail(7)
	require.Len(t, o.subjects(chief), 1)
	require.Equal(t, "prepare", o.failing()[0].GetDuty())
	require.EqualValues(t, 12, o.failing()[0].GetFailures())

	o.employ()
	o.tick(0)
	require.Empty(t, o.failing())
	require.Len(t, o.runs(), 1)

	o.set(`"failure_alert_threshold": 2`)
	o.Clock.Advance(day)
	fail(1)
	require.Len(t, o.subjects(chief), 2)

	fail(1)
	require.Equal(t, alert, o.subjects(chief)[2])
}

func TestAnAlertAboutTheMailServerSaysThatItIsLate(t *testing.T) {
	o := newOffice(t)
	o.approveToday()
	o.mailbox.SetDown(true)

	for range 12 {
		require.Error(t, o.tryTick())
	}

	require.Equal(t, "deliver", o.failing()[1].GetDuty())
	require.NotNil(t, o.failing()[1].GetAlertedAt())

	o.mailbox.SetDown(false)
	o.tick(time.Minute)

	require.Equal(t, []string{alert}, o.subjects(chief)[1:])
	require.Contains(t, o.inbox(chief)[1].Text, "no longer failing")
	require.Len(t, o.greeted(), 3)
}

func TestAMailboxThatKeepsFailingHidesNoLaterDaysFailure(t *testing.T) {
	o := newOffice(t)
	o.set(`"failure_alert_threshold": 2`)
	o.approveToday()
	o.mailbox.OnRecipient(refuse(address(3), smtptest.Reply(550, "5.4.1", "access denied")))

	alertsAfter := func(date string, people int) int {
		o.employ(numbered(people)...)
		o.Clock.Advance(day)
		require.Error(t, o.tryTick())
		require.NoError(t, o.tryApprove(date))

		for range 4 {
			require.Error(t, o.tryTick())
		}

		return strings.Count(strings.Join(o.subjects(chief), "\n"), alert)
	}

	require.Equal(t, 1, alertsAfter("2027-03-02", 2))
	require.Equal(t, 1, alertsAfter("2027-03-03", 2))
	require.Equal(t, 2, alertsAfter("2027-03-04", 3))
}
