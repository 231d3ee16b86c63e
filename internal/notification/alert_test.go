package notification_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	adminv1 "github.com/dakik-dev/dakik/gen/dakik/admin/v1"
	notificationv1 "github.com/dakik-dev/dakik/gen/dakik/notification/v1"
	"github.com/dakik-dev/dakik/internal/mail/smtp/smtptest"
)

const mailAlerts = adminv1.AlertKind_ALERT_KIND_MAIL

func TestADutyIsAnAlertWhileItFails(t *testing.T) {
	f := newFixture(t)
	f.failStaff()
	f.Clock.Advance(time.Minute)
	require.Error(t, f.tryTick())
	f.RequireAlerts(mailAlerts, "1 failing duty of the daily mail: prepare")

	f.setStaff()
	f.tick(time.Minute)
	f.RequireAlerts(mailAlerts)
}

func TestALostDayStaysUntilAcknowledgedAndDoesNotReturn(t *testing.T) {
	f := newFixture(t)
	f.tick(time.Minute)
	f.setStaff()
	f.tick(day)

	const summary = "1 day without its daily mail: 2027-03-01 (NOT_APPROVED)"

	f.RequireAlerts(mailAlerts, summary)

	f.set(`"enabled": false`)
	f.tick(20 * day)
	f.set(`"enabled": true`)
	f.tick(time.Minute)
	f.Acknowledge(f.RequireAlerts(mailAlerts, summary)[0])
	f.RequireAlerts(mailAlerts)

	f.tick(2 * day)
	f.Acknowledge(f.RequireAlerts(mailAlerts, "1 day without its daily mail: 2027-03-23 (NOT_RUNNING)")[0])
	f.RequireAlerts(mailAlerts)

	// However short the retention is.
	require.NoError(t, f.Replica.Alerts.Purge(t.Context(), f.Clock.Now().Add(time.Hour)))
	f.RequireAlerts(mailAlerts)
}

func TestARejectedMailNamesNobodyAndResolvesWhenItIsResent(t *testing.T) {
	f := newFixture(t)
	f.approveToday()
	f.smtp.OnRecipient(replyFor(address(2), smtptest.Reply(550, "5.1.1", address(2)+" is unknown")))
	f.tick(0)

	const summary = "1 rejected or unknown mail: 2027-03-01 (REJECTED)"

	open := f.RequireAlerts(mailAlerts, summary)[0]
	assert.NotContains(t, open.String(), "kisi")
	f.Acknowledge(open)
	f.RequireAlerts(mailAlerts)

	resend := func() {
		_, err := f.Notification.ResendRecipient(t.Context(), &notificationv1.ResendRecipientRequest{Id: f.recipients(today)[1].GetId()})
		require.NoError(t, err)

		f.tick(time.Minute)
	}

	resend()
	f.RequireAlerts(mailAlerts, summary)

	f.smtp.OnRecipient(nil)
	resend()
	f.RequireAlerts(mailAlerts)
}
