//go:build upgrade

//nolint:thelper // Scenarios and their checks are test bodies, so a failure should name their line.
package upgrade

import (
	"fmt"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	adminv1 "github.com/dakik-dev/dakik/gen/dakik/admin/v1"
	apiv1 "github.com/dakik-dev/dakik/gen/dakik/api/v1"
	notificationv1 "github.com/dakik-dev/dakik/gen/dakik/notification/v1"
	"github.com/dakik-dev/dakik/internal/mail/smtp/smtptest"
)

const approver = "chief@example.org"

// roster has four people to greet today, four to exclude, and one for another day.
const roster = `name,email,title,unit,date
Ayşe Işık,ayse@example.org,Engineer,Irrigation,1992-TODAY
Burak Öz,burak@example.org,,Accounts,1992-TODAY
Cem Uz,cem@example.org,,Accounts,1992-TODAY
Deniz Ak,deniz@example.org,,Workshop,1992-TODAY
No Address,,,,1992-TODAY
Blocked,blocked@example.org,,,1992-TODAY
Outsider,outsider@example.net,,,1992-TODAY
Ayşe Again,ayse@example.org,,,1992-TODAY
Not Today,later@example.org,,,1992-LATER
`

func readNotification(t *testing.T, d *deployment, said answers) {
	t.Helper()

	record(t, said, d.Notification.GetSettings, &notificationv1.GetSettingsRequest{})
	record(t, said, d.Notification.ListApprovers, &notificationv1.ListApproversRequest{})
	record(t, said, d.Notification.ListBlocklist, &notificationv1.ListBlocklistRequest{})
	record(t, said, d.Notification.GetRoster, &notificationv1.GetRosterRequest{})
	record(t, said, d.Notification.ListRosterEntries, &notificationv1.ListRosterEntriesRequest{})

	for _, day := range record(t, said, d.Notification.ListRuns, &notificationv1.ListRunsRequest{}).GetRuns() {
		record(t, said, d.Notification.GetRun, &notificationv1.GetRunRequest{Date: day.GetDate()})
		record(t, said, d.Notification.ListRecipients, &notificationv1.ListRecipientsRequest{Date: day.GetDate()})
	}
}

// The approver has been asked, has excluded one person, and holds a sign-in link that is not yet used.
func dayAwaitingApproval(t *testing.T, d *deployment) check {
	date := d.prepareToday(t)
	call(t, d.Notification.ExcludeRecipients, &notificationv1.ExcludeRecipientsRequest{
		Date: date, RecipientIds: []int64{d.recipient(t, date, "deniz@example.org").GetId()},
	})

	browser := newBrowser(t)
	call(t, d.signInService(browser).RequestSignInLink, &adminv1.RequestSignInLinkRequest{Email: approver})
	waitUntil(t, "the sign-in link arrives", func() bool { return d.mailbox.Count() == 2 })

	link := regexp.MustCompile(`/sign-in/link#(\S+)`).FindStringSubmatch(d.mailbox.Mails()[1].Text)
	require.NotNil(t, link)

	return func(t *testing.T) {
		signedIn := call(t, d.signInService(browser).SignInWithLink, &adminv1.SignInWithLinkRequest{Token: link[1]})
		require.Equal(t, []apiv1.Role{apiv1.Role_ROLE_APPROVER}, signedIn.GetCaller().GetRoles())
		require.Equal(t, []string{approver, approver}, d.mailedAddresses(), "nothing goes before the approval")

		call(t, d.Notification.ApproveRun, &notificationv1.ApproveRunRequest{Date: date})
		d.waitForDay(t, date, notificationv1.RunStatus_RUN_STATUS_SENT)
		require.Equal(t, []string{approver, approver, "ayse@example.org", "burak@example.org", "cem@example.org"}, d.mailedAddresses())

		greeting := d.mailbox.Mails()[2]
		require.Equal(t, "Many happy returns, Ayşe Işık", greeting.Subject)
		require.Contains(t, greeting.Text, "From all of us in Irrigation.")
	}
}

// One mail was accepted, one got no answer, one was refused for good, and one was put off.
func dayPartlySent(t *testing.T, d *deployment) check {
	d.mailbox.OnBody(func(to string) error {
		switch {
		case d.upgraded.Load():
			return nil
		case to == "burak@example.org":
			return smtptest.ErrDrop
		case to == "cem@example.org":
			return smtptest.Reply(550, "5.1.1", "No such user")
		case to == "deniz@example.org":
			return smtptest.Reply(451, "4.3.0", "Try again later")
		default:
			return nil
		}
	})

	date := d.prepareToday(t)
	call(t, d.Notification.ApproveRun, &notificationv1.ApproveRunRequest{Date: date})
	waitFor(t, "the last mail is put off",
		func() *notificationv1.Recipient { return d.recipient(t, date, "deniz@example.org") },
		func(last *notificationv1.Recipient) bool {
			return last.GetAttempts() > 0 && last.GetStatus() == notificationv1.RecipientStatus_RECIPIENT_STATUS_PENDING
		})

	accepted, unknown, rejected := d.recipient(t, date, "ayse@example.org"), d.recipient(t, date, "burak@example.org"), d.recipient(t, date, "cem@example.org")
	require.Equal(t, notificationv1.RecipientStatus_RECIPIENT_STATUS_UNKNOWN, unknown.GetStatus())
	require.Equal(t, notificationv1.RecipientStatus_RECIPIENT_STATUS_REJECTED, rejected.GetStatus())

	return func(t *testing.T) {
		d.waitForDay(t, date, notificationv1.RunStatus_RUN_STATUS_SENT)
		waitUntil(t, "the approver is told the counts", func() bool { return d.mailbox.Count() == 5 })
		require.Equal(t, []string{approver, "ayse@example.org", "burak@example.org", "deniz@example.org", approver}, d.mailedAddresses())

		for _, settled := range []*notificationv1.Recipient{accepted, unknown, rejected} {
			requireSame(t, settled, d.recipient(t, date, settled.GetEmail()))
		}

		// The day keeps the plain greeting that the release approved.
		call(t, d.Notification.UpdateSettings, &notificationv1.UpdateSettingsRequest{Settings: &notificationv1.Settings{
			BodyFormat: notificationv1.BodyFormat_BODY_FORMAT_MARKDOWN, BodyTemplate: "**Another** greeting", ReplyTo: approver,
		}})
		call(t, d.Notification.ResendRecipient, &notificationv1.ResendRecipientRequest{Id: unknown.GetId()})
		waitUntil(t, "the mail is resent", func() bool { return d.mailbox.Count() >= 6 })

		released, todays := d.mailbox.Mails()[2], d.mailbox.Mails()[5]
		require.Equal(t, released.MessageID, todays.MessageID)
		require.Equal(t, released.Text, todays.Text)
		require.Equal(t, released.HTML, todays.HTML)
		require.Empty(t, todays.Header.Get("Reply-To"))
	}
}

// prepareToday sets the daily mail up, and returns today's date once the approver has been asked.
func (d *deployment) prepareToday(t *testing.T) string {
	t.Helper()

	now := lateEvening(time.Now(), 0)
	zone, date := now.Location().String(), now.Format(time.DateOnly)
	people := strings.NewReplacer("TODAY", now.Format("01-02"), "LATER", now.AddDate(0, 2, 0).Format("01-02"))

	call(t, d.Notification.ImportRoster, &notificationv1.ImportRosterRequest{Upload: &apiv1.Upload{Content: []byte(people.Replace(roster))}})
	call(t, d.Notification.AddApprover, &notificationv1.AddApproverRequest{Email: approver})
	call(t, d.Notification.AddToBlocklist, &notificationv1.AddToBlocklistRequest{Email: "blocked@example.org", Note: "asked not to be mailed"})
	call(t, d.Notification.UpdateSettings, &notificationv1.UpdateSettingsRequest{Settings: &notificationv1.Settings{
		Enabled: new(true), Timezone: zone, ApprovalTime: "07:15", NotificationTime: "08:45", AllowedDomains: []string{"example.org"},
		Language: notificationv1.Language_LANGUAGE_ENGLISH, RetentionDays: new(int32(30)), FailureAlertThreshold: new(int32(50)),
		SubjectTemplate: "Many happy returns, {{.Name}}", BodyTemplate: "From all of us in {{.Unit}}.\n\n# 1 *is* <b>not</b> ![Markdown](logo)",
	}})

	counts := d.waitForDay(t, date, notificationv1.RunStatus_RUN_STATUS_PENDING_APPROVAL).GetCounts()
	require.EqualValues(t, 4, counts.GetPending())
	require.EqualValues(t, 4, counts.GetExcluded())

	return date
}

// lateEvening is now in a zone where both times of day have passed and midnight is an hour or two away, or that many
// hours further east. Etc zones count westwards.
func lateEvening(now time.Time, furtherEast int) time.Time {
	offset := (22-now.UTC().Hour()+12)%24 - 12 + furtherEast

	return now.In(time.FixedZone(fmt.Sprintf("Etc/GMT%+d", -offset), offset*3600))
}

func (d *deployment) waitForDay(t *testing.T, date string, status notificationv1.RunStatus) *notificationv1.Run {
	t.Helper()

	return waitFor(t, "the day is "+status.String(),
		func() []*notificationv1.Run {
			return call(t, d.Notification.ListRuns, &notificationv1.ListRunsRequest{}).GetRuns()
		},
		func(days []*notificationv1.Run) bool {
			return len(days) == 1 && days[0].GetDate() == date && days[0].GetStatus() == status
		})[0]
}

// recipient returns the day's first person with that address.
func (d *deployment) recipient(t *testing.T, date, email string) *notificationv1.Recipient {
	t.Helper()

	found := call(t, d.Notification.ListRecipients, &notificationv1.ListRecipientsRequest{Date: date, Email: email}).GetRecipients()
	require.NotEmpty(t, found)

	return found[0]
}

func (d *deployment) mailedAddresses() (addresses []string) {
	for _, mail := range d.mailbox.Mails() {
		addresses = append(addresses, mail.To)
	}

	return addresses
}
