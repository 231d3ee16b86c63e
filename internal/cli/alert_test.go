package cli

import (
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	adminv1 "github.com/dakik-dev/dakik/gen/dakik/admin/v1"
	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	workflowv1 "github.com/dakik-dev/dakik/gen/dakik/workflow/v1"
)

// failRun has a device refuse a new command, with text that would clear a terminal. The flags say whether it is retried.
func (s *shell) failRun(deviceID, flags string) {
	s.t.Helper()

	s.mustRun("run send --command RESTART --device " + deviceID + " " + flags)
	s.Dispatch()
	s.reportResult(s.runs()[0].GetId(), &automationv1.CommandError{Code: "DRY", Message: "no \x1b[2Jwater"})
	s.refreshAlerts()
}

func (s *shell) loseRun(deviceID string) {
	s.t.Helper()
	s.failRun(deviceID, "--non-retryable DRY")
}

func (s *shell) refreshAlerts() {
	s.t.Helper()
	require.NoError(s.t, s.Replica.Alerts.Refresh(s.t.Context()))
}

// suggested returns the first command that alert get gives for a purpose, without "dakik".
func (s *shell) suggested(alertID int64, purpose string) string {
	s.t.Helper()

	shown := s.mustRun(fmt.Sprint("alert get ", alertID)).stdout
	found := regexp.MustCompile(purpose + `: +dakik (.*)`).FindStringSubmatch(shown)
	require.NotNil(s.t, found, shown)

	return found[1]
}

// failExecutions fails some executions of one workflow with a code.
func (s *shell) failExecutions(count int, code string) {
	s.t.Helper()
	s.apply("{name: bill, steps: [{name: invoice, task: {handler: invoice}}]}")

	for range count {
		s.mustRun("execution start bill")

		polled, err := s.Worker.PollTasks(s.t.Context(), &workflowv1.PollTasksRequest{Handlers: []string{"invoice"}})
		require.NoError(s.t, err)

		_, err = s.Worker.ReportTasks(s.t.Context(), &workflowv1.ReportTasksRequest{Results: []*workflowv1.TaskResult{{
			Token: polled.GetTasks()[0].GetToken(), Error: &workflowv1.TaskError{Code: code, Message: "it \x1b[2Jbroke", Permanent: true},
		}}})
		require.NoError(s.t, err)
	}

	s.refreshAlerts()
}

func TestStatusLeadsWithTheOpenAlerts(t *testing.T) {
	s := newShell(t)
	require.Regexp(t, `^No open alerts\.\n\nVersion:`, s.mustRun("status").stdout)

	s.loseRun("pump-1")
	s.mustRun("device create pump-2 --max-silence 1m")
	s.Clock.Advance(time.Minute)
	s.refreshAlerts()

	require.Regexp(t, `^ALERT .*\n1 +critical .* 1 lost run: pump-1 \(DRY\)\n2 +warning .* 1 silent device: pump-2\n.*dakik alert get`, s.mustRun("status").stdout)

	// A field that is not GetStatus's would not decode.
	require.Equal(t, "test", decode(t, s.mustRun("status --json").stdout, &adminv1.GetStatusResponse{}).GetVersion())
}

func TestStatusDoesNotTakeUnreadAlertsForNone(t *testing.T) {
	s := newShell(t)

	for status, want := range map[int]string{http.StatusNotFound: "too old", http.StatusBadGateway: "could not be read"} {
		address := s.startProxy(func(w http.ResponseWriter, r *http.Request, server http.Handler) {
			if strings.HasSuffix(r.URL.Path, "/ListAlerts") {
				w.WriteHeader(status)
			} else {
				server.ServeHTTP(w, r)
			}
		})

		require.Regexp(t, `^.*`+want+`.*\n\nVersion:`, s.mustRun("status --url", address).stdout)
	}
}

func TestAFailingDevicesRetriesAreCancelledFromItsAlert(t *testing.T) {
	s := newShell(t)
	require.Equal(t, "No open alerts.\n", s.mustRun("alert list").stderr)

	s.failRun("pump-1", "")

	shown := s.mustRun("alert get 1").stdout
	require.Regexp(t, `Advice: +Dakik is still trying`, shown)
	require.Contains(t, shown, s.URL+"/runs/1\n")
	require.Regexp(t, `devices/pump-1 +pump-1 +1 .* DRY: .*no \\x1b\[2Jwater\n`, shown)
	require.NotContains(t, shown, "acknowledge")
	s.requireError("records no loss", "alert acknowledge 1")

	s.mustRun(s.suggested(1, "To stop the retries"))
	s.refreshAlerts()
	require.NotContains(t, s.mustRun("alert get 1").stdout, "run cancel")

	s.loseRun("pump-2")

	for flags, want := range map[string][]string{
		"": {"2"}, "--state resolved": {"1"}, "--state any": {"2", "1"}, "--state any --kind device-failing": {"1"},
	} {
		require.Equal(t, want, firstColumn(s.mustRun("alert list "+flags).stdout), flags)
	}

	s.requireError("no alert", "alert get 99")
}

func TestTheSuggestedAcknowledgementLeavesLaterLossesOpen(t *testing.T) {
	s := newShell(t)

	for i := range 6 {
		s.loseRun(fmt.Sprint("pump-", i))
	}

	require.Contains(t, s.mustRun("alert get 1").stderr, "newest of 6; dakik alert items 1")
	require.Len(t, firstColumn(s.mustRun("alert items 1").stdout), 6)

	acknowledge := s.suggested(1, "To acknowledge")

	s.loseRun("late")
	require.Contains(t, s.mustRun(acknowledge).stderr, "stays open")
	require.Equal(t, []string{"runs/7"}, firstColumn(s.mustRun("alert items 1 --state open").stdout))

	require.Contains(t, s.mustRun("alert acknowledge 1").stdout, "Acknowledged by:")
	require.Empty(t, s.mustRun("alert list").stdout)
}

func TestTheSuggestedRedriveTakesTheAlertsExecutions(t *testing.T) {
	s := newShell(t)

	s.failExecutions(2, "ERP_DOWN")
	s.failExecutions(1, "BAD_METER")
	s.failExecutions(2, "it's $(bad)")

	require.EqualValues(t, 2,
		decode(t, s.mustRun(s.suggested(1, "To redrive")+" --yes --json").stdout, &workflowv1.CreateBulkOperationResponse{}).GetOperation().GetTotal())
	require.Equal(t, "execution redrive 3", s.suggested(2, "To redrive"))
	require.Contains(t, s.suggested(3, "To redrive"), ` --error-code='it'\''s $(bad)' `)
}

func TestAlertsAreWatchedFromACursor(t *testing.T) {
	s := newShell(t)

	command := s.start("alert watch")
	command.await(command.stderr, "Watching")

	s.loseRun("pump-1")
	require.Regexp(t, `opened +critical +alert 1 +1 lost run: pump-1`, <-command.stdout)

	command.interrupt()
	require.NoError(t, <-command.done)

	_, cursor, _ := strings.Cut(command.await(command.stderr, "--cursor"), "--cursor ")
	s.mustRun("alert acknowledge 1")

	command = s.start("alert watch --json --cursor " + strings.TrimRight(cursor, ".\n"))
	require.Equal(t, "alert.resolved.v1", decode(t, <-command.stdout, &adminv1.AlertEvent{}).GetType())
}

func TestExecutionsEndingsAreWatched(t *testing.T) {
	s := newShell(t)

	s.apply("{name: nap, steps: [{name: nap, sleep: 1h}]}")
	s.mustRun("execution start nap")
	s.mustRun("execution cancel 1")
	s.failExecutions(1, "ERP_DOWN")

	command := s.start("execution watch --cursor 0")
	require.Regexp(t, `nap +cancelled +execution 1`, <-command.stdout)

	command = s.start("execution watch --cursor 0 --workflow bill")
	require.Regexp(t, `bill +failed +execution 2 +invoice: ERP_DOWN: it \\x1b\[2Jbroke\n`, <-command.stdout)
}
