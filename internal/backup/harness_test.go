package backup_test

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/mail"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/types/known/durationpb"

	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	workflowv1 "github.com/dakik-dev/dakik/gen/dakik/workflow/v1"
	"github.com/dakik-dev/dakik/internal/app"
	"github.com/dakik-dev/dakik/internal/backup"
	"github.com/dakik-dev/dakik/internal/broker"
	"github.com/dakik-dev/dakik/internal/dakiktest"
	"github.com/dakik-dev/dakik/internal/mail/smtp"
	"github.com/dakik-dev/dakik/internal/mail/smtp/smtptest"
	"github.com/dakik-dev/dakik/internal/notification"
	"github.com/dakik-dev/dakik/internal/notification/staff"
	"github.com/dakik-dev/dakik/internal/postgres/postgrestest"
)

func TestMain(m *testing.M) { postgrestest.Main(m) }

const (
	admin      = "dakik.admin.v1.AdminService/"
	automation = "dakik.automation.v1.AutomationService/"
	devices    = "dakik.automation.v1.DeviceService/"
	gateway    = "dakik.automation.v1.GatewayService/"
	mails      = "dakik.notification.v1.NotificationService/"
	workers    = "dakik.workflow.v1.WorkerService/"
	workflows  = "dakik.workflow.v1.WorkflowService/"

	// The clock starts at 08:59 on this day in Istanbul, a minute before the approval time.
	today = "2027-03-01"
)

// harness is a server with a mail server and a staff service, which outlive its database.
type harness struct {
	*dakiktest.Server

	t       *testing.T
	mailbox *smtptest.Server
	adjust  dakiktest.Adjustment
	key     string
}

func newHarness(t *testing.T) *harness {
	t.Helper()

	service := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `[{"name": "Ayşe Yılmaz", "email": "ayse@example.org", "title": "Uzman", "unit": "Muhasebe"},
			{"name": "Can Öztürk", "email": "can@example.org"}, {"name": "Dış Kişi", "email": "kisi@example.com"}]`)
	}))
	t.Cleanup(service.Close)

	source, err := staff.New(staff.Config{URL: service.URL + "/{date}"})
	require.NoError(t, err)

	s := &harness{t: t, mailbox: smtptest.Start(t)}

	mailer, err := smtp.New(smtp.Config{URL: s.mailbox.URL})
	require.NoError(t, err)

	s.adjust = func(config *app.Config) {
		config.Name, config.Brokers = "test", []broker.Broker{unusedBroker{}}
		config.MinBurst = 1
		config.PublicURL, config.OptOutLinks = "http://dakik.example", true
		config.Mail = notification.Setup{Mailer: mailer, From: mail.Address{Address: "ik@example.org"}, SendTimeout: time.Minute, Staff: source}
	}
	s.Server = dakiktest.Start(t, s.adjust)
	s.key = s.AdminKey
	s.PollAsGateway()

	return s
}

// unusedBroker only has a name, since these servers have no leader to call it.
type unusedBroker struct{ broker.Broker }

func (unusedBroker) Name() string { return "kafka" }

// call sends JSON to a method, and returns the answer's.
func (s *harness) call(method, format string, args ...any) (answer map[string]any) {
	s.t.Helper()

	request, err := http.NewRequestWithContext(s.t.Context(), http.MethodPost, s.URL+"/"+method, strings.NewReader(fmt.Sprintf(format, args...)))
	require.NoError(s.t, err)

	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("Authorization", "Bearer "+s.key)

	response, err := s.HTTP.Do(request)
	require.NoError(s.t, err)

	defer response.Body.Close()

	body, err := io.ReadAll(response.Body)
	require.NoError(s.t, err)
	require.Equal(s.t, http.StatusOK, response.StatusCode, "%s: %s", method, body)
	require.NoError(s.t, json.Unmarshal(body, &answer))

	return answer
}

func (s *harness) enableMail(more string) {
	s.t.Helper()

	s.call(mails+"AddApprover", `{"email": "chief@example.org"}`)
	s.call(mails+"UpdateSettings", `{"settings": {"enabled": true, "timezone": "Europe/Istanbul", "allowed_domains": ["example.org"]%s}}`, more)
}

// advance moves the clock, and does all that the leader would.
func (s *harness) advance(by time.Duration) {
	s.t.Helper()

	s.Advance(by)

	flows := s.Replica.Workflow

	for _, pass := range []func(context.Context) (time.Time, error){flows.StartScheduled, flows.FireTimers, flows.RunBulkOperations, flows.ProcessWakeups, flows.ProcessCommands} {
		for next := s.Clock.Now(); !next.IsZero() && !next.After(s.Clock.Now()); {
			var err error

			next, err = pass(s.t.Context())
			require.NoError(s.t, err)
		}
	}

	// No leader connects to the broker, so runs would wait for it.
	s.call("dakik.automation.v1.GatewayService/PollCommands", `{}`)
	s.Dispatch()

	for _, duty := range s.Replica.Notification.Duties() {
		require.NoError(s.t, duty.Run(s.t.Context()))
	}
}

// ackCommands acts as a gateway that connects now, with no memory, and acknowledges what is in flight.
func (s *harness) ackCommands() (received []string) {
	s.t.Helper()

	sent, err := s.Automation.ListRuns(s.t.Context(), &automationv1.ListRunsRequest{Status: automationv1.RunStatus_RUN_STATUS_SENT})
	require.NoError(s.t, err)

	for _, run := range sent.GetRuns() {
		received = append(received, run.GetDeviceId()+" "+run.GetCommandType()+" "+run.GetScheduledAt().AsTime().Format("15:04"))
		s.call(gateway+"ReportResults", `{"results": [{"run_id": %d, "attempt": %d}]}`, run.GetId(), run.GetAttempt())
	}

	return received
}

// poll takes the tasks that are waiting for a worker.
func (s *harness) poll(handlers ...string) []*workflowv1.Task {
	s.t.Helper()

	polled, err := s.Worker.PollTasks(s.t.Context(), &workflowv1.PollTasksRequest{Handlers: handlers, MaxTasks: 100, Wait: durationpb.New(0)})
	require.NoError(s.t, err)

	return polled.GetTasks()
}

// completeTasks does those tasks, and returns their keys.
func (s *harness) completeTasks(handlers ...string) (keys []string) {
	s.t.Helper()

	for _, task := range s.poll(handlers...) {
		keys = append(keys, task.GetIdempotencyKey())
		s.call(workers+"ReportTasks", `{"results": [{"token": %q, "output": {"nem": 41.5}}]}`, task.GetToken())
	}

	return keys
}

// greeted lists the staff who have had a mail.
func (s *harness) greeted() (addresses []string) {
	for _, each := range s.mailbox.Mails() {
		if each.To != "chief@example.org" {
			addresses = append(addresses, each.To)
		}
	}

	return addresses
}

// backUp returns the path of a new backup.
func (s *harness) backUp() string {
	s.t.Helper()

	var content bytes.Buffer

	_, err := backup.Write(s.t.Context(), postgrestest.Open(s.t, s.DatabaseURL), &content, "test")
	require.NoError(s.t, err)

	return save(s.t, content.Bytes())
}

// switchToRestored puts the server on a new database that is restored from a backup, with its clock at now.
func (s *harness) switchToRestored(path string, now time.Time) {
	s.t.Helper()

	s.Server = dakiktest.StartOn(s.t, restore(s.t, path), now, s.adjust)
}

// restore returns the address of a new database that holds the backup as it is.
func restore(t *testing.T, path string) string {
	t.Helper()

	address := postgrestest.EmptyURL(t)

	_, err := openArchive(t, path).Restore(t.Context(), postgrestest.Open(t, address), noFinish)
	require.NoError(t, err)

	return address
}

func openArchive(t *testing.T, path string) *backup.Archive {
	t.Helper()

	archive, err := backup.Open(path)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, archive.Close()) })

	return archive
}
