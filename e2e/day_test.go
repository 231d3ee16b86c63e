//go:build e2e

package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/mail"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	notificationv1 "github.com/dakik-dev/dakik/gen/dakik/notification/v1"
)

const (
	approver   = "ik@yonetim.example"
	staffToken = "the-token-of-the-staff-service"

	// leftOut is how many people a day has besides those who are to be mailed.
	leftOut = 3

	sent     = notificationv1.RecipientStatus_RECIPIENT_STATUS_SENT
	unknown  = notificationv1.RecipientStatus_RECIPIENT_STATUS_UNKNOWN
	excluded = notificationv1.RecipientStatus_RECIPIENT_STATUS_EXCLUDED
)

// day is one day's mail, from the staff service to its result.
type day struct {
	t *testing.T
	// zone is one where it is about noon, so that both default times have passed and midnight is far off.
	zone, date string
	people     []map[string]string
	staffURL   string
}

func newDay(t *testing.T, toMail int) *day {
	t.Helper()

	now := time.Now().UTC()
	d := &day{t: t, zone: fmt.Sprintf("Etc/GMT%+d", now.Hour()-12), date: now.Format(time.DateOnly)}

	add := func(email string) {
		d.people = append(d.people, map[string]string{"name": fmt.Sprintf("Çağrı İnce Şükrüoğlu %03d", len(d.people)+1), "email": email})
	}

	for i := range toMail {
		add(fmt.Sprintf("calisan%d@sirket.example", i+1))
	}

	for _, email := range [leftOut]string{"", "calisan@disarida.example", "calisan1@sirket.example"} {
		add(email)
	}

	staff := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/"+d.date || r.Header.Get("Authorization") != "Bearer "+staffToken {
			http.NotFound(w, r)

			return
		}

		_ = json.NewEncoder(w).Encode(d.people)
	}))
	t.Cleanup(staff.Close)

	d.staffURL = staff.URL + "/{date}"

	return d
}

// flags are those of a server that ticks often and logs everything.
func (d *day) flags(smtpURL string, more ...string) []string {
	return append([]string{
		"--admin-key", adminKey, "--log-level", "debug", "--notification-tick", "200ms",
		"--staff-url", d.staffURL, "--staff-token", staffToken, "--smtp-url", smtpURL, "--mail-from", "İnsan Kaynakları <" + approver + ">",
	}, more...)
}

func withoutTLS(address string) string {
	return "smtp://" + address + "?tls=none"
}

// command runs dakik notification, and returns what it printed.
func (d *day) command(through *server, key string, args ...string) string {
	d.t.Helper()

	command := launch(d.t, []string{"DAKIK_URL=" + through.url, "DAKIK_API_KEY=" + key}, "dakik", append([]string{"notification"}, args...)...)
	require.NoError(d.t, command.wait())

	return command.printed()
}

func (d *day) enable(through *server, settings ...string) {
	d.t.Helper()

	d.command(through, adminKey, "approver", "add", approver)
	d.command(through, adminKey, append([]string{"set", "--allowed-domains", "sirket.example", "--timezone", d.zone}, settings...)...)
	d.command(through, adminKey, "enable")
}

// begin takes an empty database as far as an approved day.
func (d *day) begin(through *server) {
	d.t.Helper()

	d.enable(through)
	d.await(through, notificationv1.RunStatus_RUN_STATUS_PENDING_APPROVAL)
	d.command(through, adminKey, "approve", d.date)
}

func (d *day) await(through *server, status notificationv1.RunStatus) (run *notificationv1.Run) {
	d.t.Helper()

	require.Eventually(d.t, func() bool {
		found, _ := through.Notification.GetRun(d.t.Context(), &notificationv1.GetRunRequest{Date: d.date})
		run = found.GetRun()

		return run.GetStatus() == status
	}, waitTimeout, 50*time.Millisecond, status)

	return run
}

// dayResult is what became of a day.
type dayResult struct {
	run *notificationv1.Run
	// toApprover counts the approver's mails.
	toApprover int
	// greeted counts the people who have their mail.
	greeted int
}

// requireSentOnce waits until the day is sent and stops the servers, of which the first must be running. It then requires that
// nobody was mailed twice, that the record agrees with the mailbox, and that no server has named anybody.
func (d *day) requireSentOnce(mailbox func() []receivedMail, servers ...*server) dayResult {
	d.t.Helper()

	result := dayResult{run: d.await(servers[0], notificationv1.RunStatus_RUN_STATUS_SENT)}

	listed, err := servers[0].Notification.ListRecipients(d.t.Context(), &notificationv1.ListRecipientsRequest{Date: d.date, PageSize: 1000})
	require.NoError(d.t, err)
	require.Len(d.t, listed.GetRecipients(), len(d.people))
	require.EqualValues(d.t, leftOut, result.run.GetCounts().GetExcluded())

	// The notice that gives the counts follows the day's end.
	if result.run.GetCounts().GetUnknown() > 0 {
		require.Eventually(d.t, func() bool { return len(toApprover(mailbox())) > 1 }, waitTimeout, 50*time.Millisecond, "the approver is told")
	}

	for _, stopped := range servers {
		// One that the test has ended cannot be signalled.
		if stopped.command.Process.Signal(syscall.SIGTERM) == nil {
			require.NoError(d.t, stopped.wait())
		}

		require.NotRegexp(d.t, `(?i)çağrı|ükrüo|calisan`, stopped.printed())
	}

	received := map[string][]receivedMail{}

	for _, arrived := range mailbox() {
		require.Len(d.t, arrived.To, 1)
		require.Empty(d.t, arrived.Bcc)

		received[arrived.To[0].Address] = append(received[arrived.To[0].Address], arrived)
	}

	result.toApprover = len(received[approver])
	delete(received, approver)
	result.greeted = len(received)

	for i, person := range listed.GetRecipients() {
		require.Equal(d.t, d.people[i]["name"], person.GetName())
		require.Equal(d.t, d.people[i]["email"], person.GetEmail())

		if person.GetStatus() != excluded {
			d.requireAccountedFor(person, received[person.GetEmail()])
			delete(received, person.GetEmail())
		}
	}

	require.Empty(d.t, received, "mail went to somebody who is not to have any")

	return result
}

func toApprover(mails []receivedMail) []receivedMail {
	return slices.DeleteFunc(mails, func(arrived receivedMail) bool { return arrived.To[0].Address != approver })
}

func (d *day) requireAccountedFor(person *notificationv1.Recipient, copies []receivedMail) {
	d.t.Helper()

	require.Contains(d.t, []notificationv1.RecipientStatus{sent, unknown}, person.GetStatus(), person)

	if person.GetStatus() == unknown && len(copies) == 0 {
		return
	}

	require.Len(d.t, copies, 1, person)
	require.Equal(d.t, mail.Address{Name: person.GetName(), Address: person.GetEmail()}, copies[0].To[0])
	require.Equal(d.t, strings.Trim(person.GetMessageId(), "<>"), copies[0].MessageID)
	require.Contains(d.t, copies[0].Subject, person.GetName())
}
