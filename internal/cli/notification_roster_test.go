package cli

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	apiv1 "github.com/dakik-dev/dakik/gen/dakik/api/v1"
	notificationv1 "github.com/dakik-dev/dakik/gen/dakik/notification/v1"
	"github.com/dakik-dev/dakik/internal/app"
	"github.com/dakik-dev/dakik/internal/mail/smtp/smtptest"
)

func TestRosterCommands(t *testing.T) {
	t.Parallel()

	s := newShell(t)

	tried := s.mustRun("notification roster import ../../docs/samples/roster-turkish.csv --dry-run")
	require.Regexp(t, `(?s)People: +3.*3 April +ayse.isik@example.org +Ayşe Işık`, tried.stdout)
	require.Contains(t, tried.stderr, `Ignored the columns A "Sicil".`)
	require.Equal(t, "There is no roster.\n", s.mustRun("notification roster get").stdout)

	s.stdin = strings.NewReader("Kim;E-posta;Giri\xFE\nAy\xFEe;;03/04/2020\n")
	imported := s.mustRun("notification roster import - --encoding windows-1254 --column name=Kim --column date=Giriş --date-order month-first")
	require.Contains(t, imported.stderr, "Warning: row 2, column email: there is no usable address")
	require.Regexp(t, `4 March +- +Ayşe`, s.mustRun("notification roster list").stdout)
	require.Regexp(t, `With no usable address: +1`, s.mustRun("notification roster get").stdout)

	require.Regexp(t, `Leap day: +march-1`, s.mustRun("notification set --leap-day march-1").stdout)
	require.Regexp(t, `Leap day: +february-28`, s.mustRun("notification set --clear leap-day").stdout)

	s.mustRun("notification roster delete")
	s.requireError("there is no roster", "notification roster delete")
	s.requireError("NAME=HEADER", "notification roster import - --column name")
	s.requireError("cannot read", "notification roster import nowhere.csv")
}

func TestARosterIsReadByItsStatusesAndFilters(t *testing.T) {
	t.Parallel()

	s := newShell(t)
	importing := func(flags string) result {
		s.stdin = strings.NewReader("name,email,date,Durum,Kadro\n" +
			"Ayşe,ayse@example.org,1990-03-01,Aktif,Akademik\nCan,can@example.org,1990-03-02,Vefat,Akademik\n" +
			"Ece,ece@example.org,1990-03-03,Kod7,İdari\nAli,ali@example.org,1990-03-04,Kod9,İdari\nGül,gul@example.org,1990-03-05,Aktif,\n")

		return s.run("notification roster import - " + flags)
	}

	require.Regexp(t, `"Kod7".*\n.*--active, --inactive`, importing("").stderr)
	require.ErrorContains(t, importing("--keep Kadro").err, "is not COLUMN=VALUE")

	judged := func(flags string) string {
		got := importing("--active kod7 --inactive kod9 " + flags)
		require.NoError(t, got.err, got.stderr)

		return got.stdout
	}

	first := judged("--keep Kadro=akademik,idari")
	require.Regexp(t, `(?s)People: +2\n.*Left out as inactive: +2\nLeft out by a filter: +1\n.*Vefat +1 +no\n`, first)
	require.NotContains(t, first, "CHANGE")

	require.Regexp(t, `(?s)New: +1\nGone: +1\n.*new +5 March +gul@example.org.*gone +3 March +ece@example.org`, judged("--drop Kadro=idari"))
	require.Regexp(t, `gone +5 March +gul@example.org`, judged("--drop Kadro= --drop name=Ali"))
}

func TestAnUnknownStatusIsPrintedOnce(t *testing.T) {
	t.Parallel()

	s := newShell(t)
	s.stdin = strings.NewReader("name,email,date,Durum\n" + strings.Repeat("Ece,ece@example.org,1990-03-03,Kod7\n", 45))

	printed := s.run("notification roster import -").stderr
	require.Equal(t, 1, strings.Count(printed, "does not say"))
	require.Contains(t, printed, "45 rows have this fault: 2-46")
}

func TestTheRosterIsListedByDate(t *testing.T) {
	t.Parallel()

	s := newShell(t)
	s.stdin = strings.NewReader("name,email,date\nAyşe,ayse@example.org,1990-03-01\nCan,can@example.org,1990-03-02")
	s.mustRun("notification roster import -")

	require.Regexp(t, `UNIT\n2 March +can@example.org[^\n]*\n$`, s.mustRun("notification roster list --date 2027-03-02").stdout)
}

func TestARosterImportSaysWhatToDoAboutAPreparedDay(t *testing.T) {
	t.Parallel()

	setup := serveConfig(t, "--mail-from dakik@example.org --smtp-url "+smtptest.Start(t).URL).Mail
	s := &mailShell{shell: newShell(t, func(config *app.Config) { config.Mail = setup })}
	importing := func(row string) string {
		s.stdin = strings.NewReader("name,email,date\n" + row + ",1990-03-01")

		return s.mustRun("notification roster import -").stdout
	}

	importing("Ayşe,ayse@example.org")
	s.enable().mustRun("notification prepare")

	require.Regexp(t, today+` +ayse@example.org +Ayşe Su .*notification correct ID`, importing("Ayşe Su,ayse@example.org"))
	require.Regexp(t, `Ayşe .*so excluded\n.*su@example.org +Ayşe Su .*notification add DATE ADDRESS`, importing("Ayşe Su,su@example.org"))
	require.Regexp(t, `su@example.org +Ayşe Su +-`, s.mustRun("notification missing "+today).stdout)
	require.Contains(t, s.mustRun("notification add "+today+" su@example.org").stdout, "is on the list of "+today)
	require.Regexp(t, `Ayşe .*notification include ID\n\n.*shows each ID`, importing("Ayşe,ayse@example.org"))
}

func TestLosingMostOfTheRosterNeedsAConfirmation(t *testing.T) {
	t.Parallel()

	s := newShell(t)
	importing := func(people int, flags string) result {
		file := bytes.NewBufferString("name,email,date\n")
		for i := range people {
			fmt.Fprintf(file, "Person %d,p%[1]d@example.org,1990-03-01\n", i)
		}

		s.stdin = file

		return s.run("notification roster import - " + flags)
	}

	require.NoError(t, importing(250, "").err)
	require.ErrorContains(t, importing(2, "").err, "--dry-run shows who goes, and --confirm-removals goes ahead")

	tried := importing(2, "--dry-run")
	require.Contains(t, tried.stderr, "needs --confirm-removals")
	require.Regexp(t, `(?s)Gone: +248\n.*gone +1 March +p2@example.org.*gone +and 48 more\n$`, tried.stdout)

	require.NoError(t, importing(2, "--confirm-removals").err)
	require.Regexp(t, `People: +2\n`, s.mustRun("notification roster get").stdout)
}

func TestARefusedFileHasEveryBadRowPrinted(t *testing.T) {
	t.Parallel()

	s := newShell(t)

	s.stdin = strings.NewReader("email\n" + strings.Repeat("x\n", 150) + "a@example.org\ny\n")
	refused := s.run("notification blocklist import -")
	require.EqualError(t, refused.err, "nothing was imported; bad rows: 151")
	require.Contains(t, refused.stderr, `row 2, column email ("x"): it is refused: has no @`)
	require.Contains(t, refused.stderr, "151 rows have this fault: 2-151, 153\n  To fix:")

	s.stdin = strings.NewReader("Kim,Posta\nA,b")
	refused = s.run("notification roster import -")
	require.Contains(t, refused.stderr, "--column email=HEADER")
	require.Contains(t, refused.stderr, `Row 1 has the headers A "Kim", B "Posta".`)

	s.stdin = strings.NewReader("email\nx")
	refused = s.run("notification blocklist import - --json")
	require.Error(t, refused.err)
	require.EqualValues(t, 1, decode(t, refused.stdout, &apiv1.TableReport{}).GetBadRowCount())

	added := s.mustRun("notification blocklist import ../../docs/samples/blocklist.csv --json")
	require.EqualValues(t, 2, decode(t, added.stdout, &notificationv1.ImportBlocklistResponse{}).GetAddedCount())
}

func TestAnExportReplacesItsFileOnlyOnceItIsWhole(t *testing.T) {
	t.Parallel()

	s := newMailShell(t, "")
	path := filepath.Join(t.TempDir(), "day.csv")
	require.NoError(t, os.WriteFile(path, []byte("older"), 0o600))

	content := func() string {
		text, err := os.ReadFile(path)
		require.NoError(t, err)

		return string(text)
	}

	s.requireError("has no record", "notification export -o", path)
	require.Equal(t, "older", content())

	s.mustRun("notification approver add chief@example.org")
	s.mustRun("notification set --allowed-domains example.org")
	s.mustRun("notification enable")
	s.mustRun("notification prepare")

	s.mustRun("notification export --separator semicolon -o", path)
	require.Contains(t, content(), ";Ayşe Işık;ayse@example.org;")
	require.Contains(t, s.mustRun("notification export "+today).stdout, ",Ayşe Işık,ayse@example.org,")

	left, err := os.ReadDir(filepath.Dir(path))
	require.NoError(t, err)
	require.Len(t, left, 1)
}

func TestAnExportThatIsCutShortLeavesNoFile(t *testing.T) {
	t.Parallel()

	cut := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", r.Header.Get("Content-Type"))
		_, _ = io.WriteString(w, "\x00\x00\x00\x00\x04\x0a\x02id") // One chunk, and no end of the stream.
	}))
	defer cut.Close()

	path := filepath.Join(t.TempDir(), "day.csv")

	require.ErrorContains(t, execute(t.Context(), nil, split("notification export --url "+cut.URL+" -o", path)).err, "unexpected EOF")
	require.NoFileExists(t, path)
}
