package server_test

import (
	"context"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"net/mail"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/known/durationpb"

	apiv1 "github.com/dakik-dev/dakik/gen/dakik/api/v1"
	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	workflowv1 "github.com/dakik-dev/dakik/gen/dakik/workflow/v1"
	"github.com/dakik-dev/dakik/internal/app"
	"github.com/dakik-dev/dakik/internal/automation"
	"github.com/dakik-dev/dakik/internal/dakiktest"
	"github.com/dakik-dev/dakik/internal/mail/smtp"
	"github.com/dakik-dev/dakik/internal/mail/smtp/smtptest"
	"github.com/dakik-dev/dakik/internal/notification"
	"github.com/dakik-dev/dakik/internal/notification/staff"
	"github.com/dakik-dev/dakik/internal/postgres/postgrestest"
)

// mutationFixture is a server with something of everything in it. Any error that it logs fails the test.
type mutationFixture struct {
	*dakiktest.Server

	t       *testing.T
	random  *rand.Rand
	methods map[string]protoreflect.MethodDescriptor
	key     string
	// serial keeps names apart.
	serial int
	// etag is that of the resource which the request in the making names.
	etag string
	// webhookURL is the test's own receiver, and the only URL that is ever stored.
	webhookURL string
	// newcomer numbers the staff service's third person.
	newcomer atomic.Int32
}

func newMutationFixture(t *testing.T, seed uint64) *mutationFixture {
	t.Helper()

	f := &mutationFixture{t: t, random: rand.New(rand.NewPCG(seed, 0)), methods: everyMethod()}

	directory := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintf(w, `[{"name": "Ayşe Yılmaz", "email": "ayse@example.org", "title": "Uzman"}, {"name": "Can", "email": "gone@example.org"},
			{"name": "Eda", "email": "new%d@example.org"}]`, f.newcomer.Load())
	}))
	t.Cleanup(directory.Close)

	source, err := staff.New(staff.Config{URL: directory.URL + "/{date}"})
	require.NoError(t, err)

	mailbox := smtptest.Start(t)
	mailbox.OnRecipient(func(to string) error {
		if to == "gone@example.org" {
			return smtptest.Reply(550, "5.1.1", "no such user")
		}

		return nil
	})

	mailer, err := smtp.New(smtp.Config{URL: mailbox.URL})
	require.NoError(t, err)

	f.Server = dakiktest.Start(t, func(config *app.Config) {
		config.Logger = slog.New(slog.NewTextHandler(failingLog{t}, &slog.HandlerOptions{Level: slog.LevelError}))
		config.Mail = notification.Setup{Mailer: mailer, From: mail.Address{Address: "ik@example.org"}, SendTimeout: time.Minute, Staff: source}
	})
	f.confineWebhooks()
	f.populate()

	return f
}

// confineWebhooks has the database store the URL of the test's receiver in place of any other. So a mutated URL is checked
// like any field, but neither a test message nor a delivery can go to it.
func (f *mutationFixture) confineWebhooks() {
	receiver := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	f.t.Cleanup(receiver.Close)

	f.webhookURL = receiver.URL + "/hook"

	_, err := postgrestest.Connect(f.t, f.DatabaseURL).Exec(f.t.Context(), `
		CREATE FUNCTION confine() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN NEW.url = TG_ARGV[0]; RETURN NEW; END $$;
		CREATE TRIGGER confine BEFORE INSERT OR UPDATE ON subscriptions FOR EACH ROW WHEN (NEW.url <> '')
			EXECUTE FUNCTION confine('`+f.webhookURL+`')`)
	require.NoError(f.t, err)
}

type failingLog struct{ t *testing.T }

func (l failingLog) Write(line []byte) (int, error) {
	l.t.Errorf("the server logged: %.2000s", line)

	return len(line), nil
}

func pick[Item any](f *mutationFixture, items ...Item) Item {
	return items[f.random.IntN(len(items))]
}

func (f *mutationFixture) populate() {
	// The fixture's own key is the fourth, since 4 is not among the edge values that could revoke it.
	for _, role := range []apiv1.Role{viewer, gateway, admin} {
		f.key = f.NewKey(role.String(), role).GetSecret()
	}

	f.Client = f.Dial(f.key)

	f.call("AutomationService.PutCommandType", `{"source": %q}`, doseSchema)
	f.call("WorkflowService.ApplyWorkflow", `{"workflow": {"name": "irrigate", "steps": [{"name": "soak", "sleep": "1s"}]}}`)
	f.call("WorkflowService.ApplyWorkflow", `{"workflow": {"name": "irrigate", %s}}`, f.expand(irrigation))
	f.call("WorkflowService.ApplyWorkflow", `{"workflow": {"name": "survey", "hold_on_failure": true, "steps": [
		{"name": "look", "task": {"handler": "look"}, "retry": {}},
		{"name": "start", "command": {"device_id": "${outputs.look.well}", "command_type": "DOSE", "command_payload": {"note": "${outputs.look.note}"}}}]}}`)

	for range 2 {
		for _, name := range []string{
			"AutomationService.CreateJob", "AutomationService.CreateHold", "WorkflowService.StartExecution",
			"AutomationService.BatchCreateJobs", "AutomationService.CreateLimit", "AutomationService.CreateAdjustment",
			"AdminService.CreateSubscription", "NotificationService.AddApprover", "NotificationService.AddToBlocklist",
		} {
			f.call(name, "%s", f.expand(validRequests[name]))
		}
	}

	f.call("NotificationService.ImportRoster", "%s", f.expand(validRequests["NotificationService.ImportRoster"]))
	f.call("NotificationService.ApproveRun", `{"date": %q}`, f.preparedDay())
	f.advance(2 * time.Hour)
}

// advance moves the clock, and does a round of what the leader, the devices and the workers would.
func (f *mutationFixture) advance(by time.Duration) {
	f.Clock.Advance(by)

	ctx, cancel := context.WithTimeout(f.t.Context(), callTimeout)
	defer cancel()

	flows := f.Replica.Workflow
	passes := []func(context.Context) (time.Time, error){flows.StartScheduled, flows.FireTimers, flows.RunBulkOperations, flows.ProcessWakeups, flows.ProcessCommands}

	for shard := range int16(automation.Shards) {
		passes = append(passes, func(ctx context.Context) (time.Time, error) { return f.Replica.Automation.Dispatch(ctx, shard) })
	}

	for _, pass := range passes {
		_, err := pass(ctx)
		require.NoError(f.t, err)
	}

	for _, duty := range f.Replica.Notification.Duties() {
		require.NoError(f.t, duty.Run(ctx), duty.Name)
	}

	f.Deliver()

	require.NoError(f.t, f.Replica.Automation.FlushRollups(ctx))
	require.NoError(f.t, f.Replica.Purge(ctx))

	f.answerCommands()
	f.doTasks()
}

// answerCommands leaves a third of the commands to time out, and fails another.
func (f *mutationFixture) answerCommands() {
	sent, err := f.Automation.ListRuns(f.t.Context(), &automationv1.ListRunsRequest{Status: automationv1.RunStatus_RUN_STATUS_SENT, PageSize: 1000})
	require.NoError(f.t, err)

	report := &automationv1.ReportResultsRequest{}

	for _, run := range sent.GetRuns() {
		result := &automationv1.Result{RunId: run.GetId(), Attempt: run.GetAttempt()}
		if run.GetId()%3 == 1 {
			result.Error = &automationv1.CommandError{Code: "BUSY"}
		}

		if run.GetId()%3 != 0 {
			report.Results = append(report.Results, result)
		}
	}

	_, err = f.Gateway.ReportResults(f.t.Context(), report)
	require.NoError(f.t, err)
}

func (f *mutationFixture) doTasks() {
	for tasks := f.poll("measure", "undo"); len(tasks) > 0; tasks = f.poll("measure", "undo") {
		report := &workflowv1.ReportTasksRequest{}
		for _, task := range tasks {
			report.Results = append(report.Results, &workflowv1.TaskResult{Token: task.GetToken(), Output: task.GetInput()})
		}

		_, err := f.Worker.ReportTasks(f.t.Context(), report)
		require.NoError(f.t, err)
	}
}

func (f *mutationFixture) poll(handlers ...string) []*workflowv1.Task {
	polled, err := f.Worker.PollTasks(f.t.Context(), &workflowv1.PollTasksRequest{Handlers: handlers, MaxTasks: 1000, Wait: durationpb.New(0)})
	require.NoError(f.t, err)

	return polled.GetTasks()
}
