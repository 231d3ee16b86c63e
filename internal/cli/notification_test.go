package cli

import (
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	notificationv1 "github.com/dakik-dev/dakik/gen/dakik/notification/v1"
	"github.com/dakik-dev/dakik/internal/app"
	"github.com/dakik-dev/dakik/internal/mail/smtp/smtptest"
)

const (
	// today is the date of dakiktest.Epoch.
	today = "2027-03-01"

	staffList = `[
		{"name": "Ayşe Işık", "email": "ayse@example.org", "unit": "Sulama"},
		{"name": "Can\u202eÖz", "email": "can@example.org"},
		{"name": "Ece Gül", "email": "ece@example.org"},
		{"name": "Ali Er"}]`
)

// mailShell is a shell whose server has a mail server and a staff service.
type mailShell struct {
	*shell

	mailbox   *smtptest.Server
	staffDown atomic.Bool
}

// newMailShell makes a dry run if it is given a folder.
func newMailShell(t *testing.T, dryRunFolder string) *mailShell {
	t.Helper()

	s := &mailShell{mailbox: smtptest.Start(t)}

	staff := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		if s.staffDown.Load() {
			w.WriteHeader(http.StatusBadGateway)
		}

		_, _ = io.WriteString(w, staffList)
	}))
	t.Cleanup(staff.Close)

	setup := serveConfig(t, "--mail-from dakik@example.org --smtp-url "+s.mailbox.URL+" --staff-url "+staff.URL+"/{date}",
		"--mail-dry-run="+dryRunFolder).Mail

	s.shell = newShell(t, func(config *app.Config) { config.Mail = setup })

	return s
}

// enable leaves both times in the past.
func (s *mailShell) enable() *mailShell {
	s.mustRun("notification approver add hr@example.org")
	s.mustRun("notification set --allowed-domains example.org --approval-time 04:00 --notification-time 05:00")
	s.mustRun("notification enable")

	return s
}

// tick runs each duty once. What fails shows in the status.
func (s *mailShell) tick() {
	for _, duty := range s.Replica.Notification.Duties() {
		_ = duty.Run(s.t.Context())
	}
}

func (s *shell) settings() *notificationv1.Settings {
	s.t.Helper()

	return decode(s.t, s.mustRun("notification settings --json").stdout, &notificationv1.GetSettingsResponse{}).GetSettings()
}

// saveTemplate writes as Notepad may.
func saveTemplate(t *testing.T, text string) string {
	t.Helper()

	content, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().Bytes([]byte(text + "\r\n"))
	require.NoError(t, err)

	path := filepath.Join(t.TempDir(), "template.txt")
	require.NoError(t, os.WriteFile(path, content, 0o600))

	return path
}

func TestSettingsSayWhatIsMissing(t *testing.T) {
	s := newShell(t)

	shown := s.mustRun("notification settings").stdout
	require.Regexp(t, `(?s)Missing: +an approver.*--allowed-domains.*--smtp-url.*--staff-url.*the daily mail is off`, shown)
	require.NotRegexp(t, "Dry run|FAILING", shown)

	s.requireError("approver", "notification enable")
}

func TestSettingsSayWhatIsUnusual(t *testing.T) {
	s := newMailShell(t, t.TempDir()).enable()
	s.mustRun("notification set --auto-approve")

	shown := s.mustRun("notification settings").stdout
	require.Regexp(t, `(?s)Dry run: +yes.*NOT SENT.*Enabled: +yes\nAuto-approve: +ON`, shown)
	require.NotContains(t, shown, "Missing")

	s.tick()

	for _, verb := range []string{"get", "list", "recipients", "test hr@example.org"} {
		require.Contains(t, strings.ToLower(s.mustRun("notification "+verb).stdout), "dry run", verb)
	}

	require.Regexp(t, `Approved: .*by auto-approve`, s.mustRun("notification get").stdout)
	require.Contains(t, s.mustRun("notification disable").stdout, "the daily mail is off")
	require.False(t, s.settings().GetEnabled())
}

func TestSetChangesOnlyWhatIsNamed(t *testing.T) {
	s := newShell(t)

	s.stdin = strings.NewReader("Sayın {{.Name}},\n\nnice yıllara.\n")
	shown := s.mustRun(`notification set --auto-approve --approval-time 08:00 --notification-time 08:30 --timezone Europe/Istanbul
		--allowed-domains example.org,*.example.org --language english --failure-alert-threshold 2 --retention-days 30
		--body-template - --subject-template`, saveTemplate(t, "İyi ki doğdun")).stdout
	require.Regexp(t, `Body: +Sayın {{.Name}},\n\n +nice yıllara.\n`, shown)

	s.mustRun("notification set --notification-time 11:00")
	s.mustRun("notification set --notification-time 12:00 --dry-run")
	requireFields(t, `{"auto_approve": true, "approval_time": "08:00", "notification_time": "11:00", "timezone": "Europe/Istanbul",
		"allowed_domains": ["example.org", "*.example.org"], "language": "LANGUAGE_ENGLISH", "failure_alert_threshold": 2,
		"retention_days": 30, "subject_template": "İyi ki doğdun", "body_template": "Sayın {{.Name}},\n\nnice yıllara."}`, s.settings())

	stale := s.settings().GetEtag()
	s.mustRun(`notification set --no-auto-approve --approval-time 07:00 --etag ` + stale + ` --clear approval-time,notification-time,timezone
		--clear allowed-domains,failure-alert-threshold,retention-days,language,subject-template,body-template`)
	s.requireError("have changed", "notification set --auto-approve --etag", stale)

	cleared := s.settings()
	requireFields(t, `{"auto_approve": false, "approval_time": "07:00", "notification_time": "10:00", "timezone": "UTC",
		"language": "LANGUAGE_TURKISH", "failure_alert_threshold": 5, "retention_days": 62}`, cleared)
	require.Empty(t, cleared.GetAllowedDomains())
	require.Empty(t, cleared.GetSubjectTemplate()+cleared.GetBodyTemplate())
}

func TestSetErrors(t *testing.T) {
	s := newShell(t)

	for flags, wantErr := range map[string]string{
		"--dry-run":                              "at least one flag",
		"--timezone=":                            "--timezone is empty",
		"--auto-approve --no-auto-approve":       "only once",
		"--notification-time 08:00":              "--notification-time: 08:00 is not after --approval-time",
		"--retention-days 0":                     "--retention-days: ",
		"--language german":                      "not one of turkish, english",
		"--clear enabled":                        "--clear",
		"--subject-template - --body-template -": "only one of the templates",
	} {
		s.requireError(wantErr, "notification set "+flags)
	}

	s.requireError("--subject-template: cannot read", "notification set --subject-template", t.TempDir())
	s.requireError("--body-template: the file is empty", "notification set --body-template", saveTemplate(t, ""))
	s.requireError("--body-template: ", "notification set --body-template", saveTemplate(t, "{{.Salary}}"))
	require.Nil(t, s.settings().GetUpdatedAt())
}

func TestApproversAndBlocklist(t *testing.T) {
	s := newShell(t)

	for _, kept := range []string{"notification approver ", "notification blocklist "} {
		require.Contains(t, s.mustRun(kept+"add Ayse@Example.org").stdout, "ayse@example.org")
		s.requireError("already", kept+"add ayse@example.org")
		require.Contains(t, s.mustRun(kept+"list").stdout, "ayse@example.org")

		s.mustRun(kept + "remove AYSE@example.org")
		require.Empty(t, s.mustRun(kept+"list").stdout)
	}

	s.mustRun("notification blocklist add can@example.org --note", "asked not to")
	require.Regexp(t, `can@example.org .* asked not to`, s.mustRun("notification blocklist list").stdout)
}

func TestPreviewAndTestMail(t *testing.T) {
	s := newMailShell(t, "").enable()
	draft := saveTemplate(t, "<b>{{.Name}}</b>\x1b[2J")

	require.Regexp(t, `^Subject: Doğum .*\n\nSayın Ad Soyad,\n`, s.mustRun("notification preview").stdout)
	require.Contains(t, s.mustRun("notification preview --language english --body-template", draft).stdout, `<b>Full Name</b>\x1b[2J`)
	require.Contains(t, s.mustRun("notification preview --html --body-template", draft).stdout, "<p>&lt;b&gt;Ad Soyad")
	require.NotEmpty(t, decode(t, s.mustRun("notification preview --json").stdout, &notificationv1.PreviewMailResponse{}).GetMail().GetHtml())

	shown := s.mustRun("notification test hr@example.org --subject-template", saveTemplate(t, "Taslak")).stdout
	require.Equal(t, "[Deneme] Taslak", s.mailbox.Mails()[0].Subject)
	require.Contains(t, shown, s.mailbox.Mails()[0].MessageID)
	s.requireError("allowed domain", "notification test someone@elsewhere.example")

	s.mustRun("notification prepare")
	require.Contains(t, s.mustRun("notification preview --recipient 1").stdout, "Sayın Ayşe Işık")
	s.requireError("takes no --language", "notification preview --recipient 1 --language english")
}
