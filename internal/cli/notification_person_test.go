package cli

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	notificationv1 "github.com/dakik-dev/dakik/gen/dakik/notification/v1"
	"github.com/dakik-dev/dakik/internal/mail/smtp/smtptest"
)

func TestACorrectedNameIsTheOneThatIsMailed(t *testing.T) {
	t.Parallel()

	s := newMailShell(t, "").enable()
	s.mustRun("notification prepare")

	s.requireError("--name, --title or both", "notification correct 1")
	s.requireError("--name: must not be empty", "notification correct 1 --name=")
	require.Regexp(t, `Name: +Ayşe Ak\nTitle: +Dr.\n`, s.mustRun("notification correct 1 --title Dr. --name", "Ayşe Ak").stdout)
	require.NotContains(t, s.mustRun("notification correct 1 --title=").stdout, "Dr.")

	s.mustRun("notification approve " + today)
	s.tick()
	require.Contains(t, s.mailbox.Mails()[1].Text, "Sayın Ayşe Ak,")
}

func TestRecipientsSayWhatComesNextAndWhatMayHaveArrived(t *testing.T) {
	t.Parallel()

	s := newMailShell(t, "").enable()
	s.mustRun("notification prepare")
	s.mustRun("notification approve " + today)

	s.mailbox.OnBody(func(string) error { return smtptest.ErrDrop })
	s.tick()
	s.mailbox.OnBody(func(string) error { return smtptest.Reply(452, "4.2.2", "Mailbox full") })
	s.mustRun("notification resend 1")

	for range 3 {
		s.Clock.Advance(time.Minute)
		s.tick()
	}

	require.Regexp(t, `pending +ayse@example.org .*Mailbox full.*; next try from 2027-03-01 .*; an earlier mail may have arrived\n`,
		s.mustRun("notification recipients").stdout)
}

func TestAPersonIsExportedErasedAndReadmitted(t *testing.T) {
	t.Parallel()

	s := newMailShell(t, "").enable()
	s.mustRun("notification prepare")
	s.mustRun("notification blocklist add ayse@example.org --note asked")

	require.Equal(t, "Nothing is stored about kim@example.org.\n", s.mustRun("notification person export kim@example.org").stdout)
	require.Regexp(t, `(?s)Blocked: .*, asked\n.*2027-03-01 +excluded +ayse@example.org +Ayşe Işık`, s.mustRun("notification person export AYSE@example.org").stdout)

	require.Regexp(t, `Rows of days: +1`, s.mustRun("notification person erase ayse@example.org --dry-run").stdout)

	s.stdin = strings.NewReader("")
	s.requireError("--yes", "notification person erase ayse@example.org")

	exported := decode(t, s.mustRun("notification person export ayse@example.org --json").stdout, &notificationv1.ExportPersonResponse{})
	require.Equal(t, "Sulama", exported.GetRecipients()[0].GetUnit())

	s.stdin = strings.NewReader("y\n")
	require.Contains(t, s.mustRun("notification person erase ayse@example.org").stderr, "Rows of days: 1\n")
	s.mustRun("notification person erase can@example.org --yes")

	require.Regexp(t, `1 +2027-03-01 +excluded +- +\(erased\).*\n2 +2027-03-01 +excluded +- +\(erased\) +- +erased\n`, s.mustRun("notification recipients").stdout)
	require.Regexp(t, `^Address: +ayse@example.org\nErased: .*\n$`, s.mustRun("notification person export ayse@example.org").stdout)

	s.mustRun("notification person readmit ayse@example.org")
	require.Contains(t, s.mustRun("notification person export ayse@example.org").stdout, "Nothing is stored")
}

func TestAMonthsReport(t *testing.T) {
	t.Parallel()

	s := newMailShell(t, "").enable()

	for range 3 {
		s.tick()
		s.Clock.Advance(24 * time.Hour)
	}

	s.tick()
	s.mustRun("notification approve 2027-03-04")
	s.tick()

	shown := s.mustRun("notification report").stdout
	require.Regexp(t, `Month: +2027-03\nPeople: +16\nSent: +3\nRejected: +0\nUnknown: +0\nExcluded: +4: 4 no-email\nNot mailed: +9\nDays lost: +3\n`, shown)
	require.Regexp(t, `2027-03-03 +cancelled .* LOST, as nobody approved it\n2027-03-04 +sent `, shown)

	require.EqualValues(t, 3, decode(t, s.mustRun("notification report 2027-03 --json").stdout, &notificationv1.GetReportResponse{}).GetReport().GetLostDayCount())
	require.Contains(t, s.mustRun("notification report 2027-03 --csv").stdout, "\n2027-03-04,")
	require.Contains(t, s.mustRun("notification report --separator semicolon").stdout, "\n2027-03-04;")
	s.requireError("<month>: ", "notification report March")
}
