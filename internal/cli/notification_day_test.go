package cli

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	apiv1 "github.com/dakik-dev/dakik/gen/dakik/api/v1"
	"github.com/dakik-dev/dakik/internal/mail/smtp/smtptest"
)

func TestADayFromPreparationToDelivery(t *testing.T) {
	s := newMailShell(t, "").enable()
	approver := " --api-key " + s.NewKey("Zeynep", apiv1.Role_ROLE_APPROVER).GetSecret()

	require.Contains(t, s.mustRun("notification prepare --dry-run").stdout, "4: 3 pending, 1 excluded")
	s.requireError(today, "notification recipients")

	require.Regexp(t, `(?s)pending-approval.*Approvers mailed: +1 of 1`, s.mustRun("notification prepare").stdout)

	people := s.mustRun("notification recipients" + approver).stdout
	require.Regexp(t, `1 +2027-03-01 +pending +ayse@example.org +Ayşe Işık +Sulama\n`, people)
	require.Regexp(t, `4 +2027-03-01 +excluded +- +Ali Er +- +no-email\n`, people)
	require.NotContains(t, people, "\u202e")

	s.requireError("<date>", "notification approve")
	s.requireError("either their numbers or --all-pending", "notification exclude "+today)
	s.requireError("either their numbers or --all-pending", "notification exclude "+today+" 2 --all-pending")
	require.Regexp(t, `Excluded now: +2`, s.mustRun("notification exclude "+today+" 2 3"+approver).stdout)

	s.requireError("only somebody who was blocked", "notification include 4")
	require.Contains(t, s.mustRun("notification include 2"+approver).stdout, "is back on the list of "+today)
	require.Regexp(t, `Excluded now: +1`, s.mustRun("notification exclude "+today+" 2").stdout)

	require.Regexp(t, `Approved: .*, by Zeynep`, s.mustRun("notification approve "+today+approver).stdout)
	s.tick()

	require.Regexp(t, `2027-03-01 +sent +4: 1 sent, 3 excluded`, s.mustRun("notification list").stdout)
	require.Equal(t, []string{"1"}, firstColumn(s.mustRun("notification recipients "+today+" --status sent").stdout))
	require.Equal(t, 2, s.mailbox.Count())
}

func TestDaysThatAreStopped(t *testing.T) {
	s := newMailShell(t, "").enable()

	for range 3 {
		s.Clock.Advance(24 * time.Hour)
		s.tick()
	}

	require.Contains(t, s.mustRun("notification exclude 2027-03-04 --all-pending").stdout, "4: 4 excluded")
	require.Equal(t, []string{"2027-03-04"}, firstColumn(s.mustRun("notification list --status pending-approval").stdout))
	require.Regexp(t, `Cancelled: .*, by `, s.mustRun("notification cancel 2027-03-04").stdout)
	require.Contains(t, s.mustRun("notification get 2027-03-02").stdout, "as nobody approved it")
	require.Regexp(t, `2027-03-02 +cancelled +4: 3 not mailed, 1 excluded`, s.mustRun("notification list").stdout)
	require.Len(t, firstColumn(s.mustRun("notification recipients --email AYSE@example.org").stdout), 3)
}

func TestAResendWhoseAnswerIsLostMailsOnce(t *testing.T) {
	s := newMailShell(t, "").enable()
	s.mustRun("notification prepare")
	s.mustRun("notification approve " + today)

	// Each mail arrives and ends as unknown, so that only the request id stands between a repeat and another copy.
	s.mailbox.OnBody(func(string) error { return smtptest.ErrDrop })
	s.tick()

	before := s.mailbox.Count()
	address := s.startProxy(func(_ http.ResponseWriter, r *http.Request, server http.Handler) {
		server.ServeHTTP(httptest.NewRecorder(), r)
		panic(http.ErrAbortHandler)
	})

	err := s.run("notification resend 1 --url", address).err
	require.ErrorContains(t, err, "MAY HAVE GONE THROUGH")
	s.tick()

	_, advice, _ := strings.Cut(err.Error(), "repeat it only with")
	require.Contains(t, s.mustRun("notification resend 1"+advice).stdout, "ayse@example.org")
	s.tick()

	require.Equal(t, before+1, s.mailbox.Count())
}

func TestADefiniteFailureIsNotCalledUncertain(t *testing.T) {
	s := newMailShell(t, "").enable()
	s.mailbox.SetDown(true)

	for wantErr, staffDown := range map[string]bool{"cannot fetch the people": true, "approval mail could not be sent": false} {
		s.staffDown.Store(staffDown)

		err := s.run("notification prepare").err
		require.ErrorContains(t, err, wantErr)
		require.NotContains(t, err.Error(), "MAY HAVE")
	}
}

func TestFailingDutiesShowUntilTheyRecover(t *testing.T) {
	s := newMailShell(t, "").enable()

	s.staffDown.Store(true)
	s.tick()
	s.tick()

	for _, line := range []string{"status", "notification settings"} {
		require.Regexp(t, `FAILING MAIL DUTY.*\nprepare +2 .* cannot fetch the people`, s.mustRun(line).stdout)
	}

	s.staffDown.Store(false)
	s.tick()
	require.NotContains(t, s.mustRun("status").stdout, "FAILING")
}
