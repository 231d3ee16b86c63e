//go:build e2e

package e2e

import (
	"cmp"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dakik-dev/dakik/e2e/history"
)

// sabotage is a bug that one of the checks must find. It exists only in a build that this test makes and throws away.
type sabotage struct {
	name, check string
	// faults is a pattern for those that bring it out.
	faults string
	edits  []edit
}

// edit replaces text that occurs once in a file.
type edit struct{ file, old, replacement string }

var lossUnnoticed = []edit{{"internal/continuity/review/memory.go", "behind(db.Counters, m.Counters) || behind(writes, m.Writes)", "false"}}

// noTakeBackWithoutRuns spares the prepared run of a device if none of its other runs has changed.
var noTakeBackWithoutRuns = edit{"internal/automation/dispatch/save.go", "list.Map(all.devices, func(d *run.Device) string { return d.ID })", "[]string{}"}

var sabotages = []sabotage{
	{"an outage leaves no MISSED run", "occurrences", "kill the leader", []edit{
		{"internal/automation/run/backlog.go", "range due.Missed {", "range due.Missed[:0] {"},
	}},
	{"a hold takes no preparation back", "held", callsOnly, []edit{noTakeBackWithoutRuns}},
	{"a changed job keeps its preparation", "job-changes", callsOnly, []edit{
		noTakeBackWithoutRuns,
		// The publication would notice too.
		{"internal/automation/prepare/publish.go", "!found || writer != c.job.Writer {", "!found && writer == c.job.Writer {"},
	}},
	{"a new job takes no preparation back", "job-changes", callsOnly, []edit{
		{"internal/automation/prepare/publish.go", "slices.Concat(changed, unprepared, ", "slices.Concat(changed, "},
	}},
	{"a prepared run is not hidden from callers", "not-early", callsOnly, []edit{
		{"internal/automation/store/run.go", "entsql.ExprP(visible)", `entsql.ExprP("true")`},
	}},
	{"a burst is published early", "not-early", callsOnly, []edit{
		{"internal/automation/prepare/publish.go", "s.preparedBy(p.now())", "s.preparedBy(p.now().Add(time.Second))"},
		{"internal/automation/prepare/publish.go", "now := p.now()", "now := p.now().Add(time.Second)"},
	}},
	{"a busy device counts as free", "one-in-flight", "slow devices", []edit{
		{"internal/automation/run/in_flight.go", "return slices.ContainsFunc(d.Runs, (*Run).InFlight)", "return false"},
		{"ent/migrations/00001_foundation.sql", `UNIQUE INDEX "automation_job_runs_device_lock"`, `INDEX "automation_job_runs_device_lock"`},
	}},
	{"a stop by a job's label holds that job alone", "held", "slow devices", []edit{
		{"internal/automation/run/hold.go", "(source.Direct || h.Commands()) && slices.Contains(d.HoldIDs, h.ID)", "false"},
	}},
	{"a stop leaves the valves open", "all-off", "slow devices", []edit{
		{"internal/automation/run/hold_command.go", "if !slices.ContainsFunc(commands, ", `if a.CommandType == "PUMP_START" && !slices.ContainsFunc(commands, `},
	}},
	{"a stop's valves do not wait for the pump", "pumps-first", "take devices away", []edit{
		{"internal/automation/run/stop_order.go", "return r.Priority >= HoldPriority && len(", "return false && len("},
	}},
	{"a place is freed at the acknowledgement", "places", "slow devices", []edit{
		{"internal/automation/run/limit.go", "if l.counts(a.CommandType, types) {", "if l.counts(a.CommandType, types) && !a.Confirmed {"},
	}},
	{"a stop is only a dry run", "writes-kept", "slow devices", []edit{
		{"internal/automation/hold_create.go", "if request.GetValidateOnly() {", "if true {"},
	}},
	{"a commit is acknowledged before it is on disk", "writes-kept", "crash PostgreSQL", []edit{
		{"internal/postgres/connect.go", "SET jit = off;", "SET jit = off; SET synchronous_commit = off;"},
	}},
	{"a request id is not remembered", "writes-once", "lose the replies to commits", []edit{
		{"internal/api/idempotency/record.go", "len(made.ids) == 0 {", "true {"},
	}},
	{"a deposed leader goes on unfenced", "leader", "freeze the leader", []edit{
		{"scheduler/lease.go", "WHERE term = $1 FOR KEY SHARE", "WHERE term >= $1"},
		{"scheduler/scheduler.go", "\tendTerm()\n", "\t<-ctx.Done()\n\tendTerm()\n"},
	}},
	{"a late result announces the ending again", "endings", "slow devices", []edit{
		{"internal/automation/run/late_result.go", "ended.Late = &answer", "ended.Late, r.NeedsEvent = &answer, !r.Open()"},
	}},
	{"a MISSED run has no event", "endings", "kill the leader", []edit{
		{"internal/automation/run/run.go", "r.NeedsEvent = true\n", "r.NeedsEvent = code != CodeMissed\n"},
	}},
	{"a MISSED run is not reported", "told", "kill the leader", []edit{
		{"internal/automation/run/alert.go", "!r.Faulted() {", "!r.Faulted() || r.ErrorCode == CodeMissed {"},
	}},
	{"a receiver's position moves before it is sent to", "told", "kill the leader", []edit{
		{"internal/subscription/deliver.go", "store.Begin(p.writes, ", "store.Skip(p.writes, "},
	}},
	{"an unanswered mail is sent again", "mail-once", "drop SMTP after the body", []edit{
		{"internal/notification/claim.go", "Unanswered: recipient.StatusUnknown", "Unanswered: recipient.StatusPending"},
	}},
	{"a pending day is delivered", "mail-approved", "defer mails", []edit{
		{"internal/notification/deliver.go", "day.StatusIn(day.StatusApproved, day.StatusSent)", "day.StatusNEQ(day.StatusCancelled)"},
		{"ent/migrations/00007_mail.sql", "WHERE id = NEW.run_id AND status = ANY ('{approved,sent}')", "WHERE id = NEW.run_id"},
	}},
	{"a task that gets no result waits for ever", "finished", "silent workers", []edit{
		{"internal/workflow/machine/timer.go", "if e.Action().Timeout == 0 {", "if e.Action().Timeout >= 0 {"},
	}},
	{"a silent connection is waited for", "finished", "silence", []edit{
		{"internal/postgres/connect.go", "dialer(silenceLimit)", "dialer(time.Hour)"},
	}},
	{"undo goes forwards", "undo", "slow workers", []edit{
		{"internal/workflow/machine/undo.go", "for e.Attempt = 0; e.Step >= 0; e.Step-- {", "for e.Attempt, e.Step = 0, 0; e.Step < len(e.Steps); e.Step++ {"},
	}},
	{"a step that timed out is not undone", "undo", "silent workers|slow workers", []edit{
		{"internal/workflow/machine/undo.go", "column.StepSucceeded || state.OutcomeUnknown)", "column.StepSucceeded)"},
	}},
	{"a worker's own error counts as nothing done", "undo", "repetitive workers", []edit{
		{"internal/workflow/machine/task.go", "codeTimeout, codeWorkerError, ", "codeTimeout, "},
	}},
	{"two replicas claim a key at once", "one-per-key", "repetitive workers", []edit{
		{"internal/workflow/store/keys.go", "pg_advisory_xact_lock(", "pg_advisory_xact_lock_shared("},
		{"ent/migrations/00006_devices.sql", `UNIQUE INDEX "workflow_executions_one_per_key"`, `INDEX "workflow_executions_one_per_key"`},
	}},
	{"each poll has a limit to itself", "limit", "repetitive workers", []edit{
		{"internal/workflow/store/poll.go", "WHERE limited_handler = h.name", "WHERE false"},
	}},
	{"an item whose key is held counts as a success", "children", "repetitive workers", []edit{
		{"internal/workflow/machine/children.go", "fanOut.Existing += int64(existing)", ""},
	}},
	{"a parent does not wait for its last child", "join", "slow workers", []edit{
		{"internal/workflow/machine/fan_out.go", "case fanOut.Counts.Running > 0:", "case fanOut.Counts.Running > 1:"},
	}},
	{"a cancel spares the children that succeeded", "children-undone", "repetitive workers", []edit{
		{"internal/workflow/machine/children.go", "StatusRunning, StatusUndoing, StatusSucceeded)", "StatusRunning, StatusUndoing)"},
	}},
	{"a lost database passes for a bug", "no-crash", "restart PostgreSQL", []edit{
		{"server/errors.go", "if postgres.Unavailable(err) {", "if !postgres.Unavailable(err) {"},
	}},
	{"a replica goes by its own clock", "one-clock", "skew clocks|stop the leader", []edit{
		{"internal/continuity/store.go", "NewRealClock(), found.Now, ", "NewRealClock(), time.Now(), "},
		{"internal/continuity/look.go", "w.followClock(found.Now, asked)", "w.followClock(time.Now(), asked)"},
	}},
	{"a loss is not noticed", "written-off", "behind", lossUnnoticed},
	{"a lost start is sent again", "starts-once", "behind", lossUnnoticed},
	{"new connections are not checked", "written-off", "behind", []edit{
		{"internal/continuity/witness.go", "case found.Serves(memory):", "case true || found.Serves(memory):"},
	}},
	{"a write-off leaves the mail alone", "mail-once", "behind", []edit{
		{"internal/app/write_off.go", "done.Mail, err = r.Notification.WriteOff(ctx)", ""},
	}},
	{"a write-off leaves the executions alone", "written-off", "behind", []edit{
		{"internal/app/write_off.go", "done.Executions, err = r.Workflow.WriteOffExecutions(ctx); err", "err"},
	}},
	{"a write-off holds only one device", "held-after-loss", "behind", []edit{
		{"internal/automation/write_off.go", "Hold{All: true, ", `Hold{DeviceIds: []string{"mqtt-1"}, `},
	}},
	{"no replica vouches for a promotion", "no-false-alarm", "synchronous", []edit{
		{"internal/continuity/review/review.go", "review.SawEnd = true, ", "review.SawEnd = false, "},
	}},
}

// TestSabotagesFitTheSource keeps them from going stale between two runs of make sabotage.
func TestSabotagesFitTheSource(t *testing.T) {
	for _, each := range sabotages {
		each.overlay(t)
	}

	for _, check := range history.Checks {
		assert.True(t, slices.ContainsFunc(sabotages, func(each sabotage) bool { return each.check == check.Name }), check.Name)
	}
}

// overlay returns a file that has go build read the edited copies in place of the sources.
func (s sabotage) overlay(t *testing.T) string {
	t.Helper()

	folder, copies := t.TempDir(), map[string]string{}

	for i, change := range s.edits {
		source, err := filepath.Abs(filepath.Join("..", change.file))
		require.NoError(t, err)

		text, err := os.ReadFile(cmp.Or(copies[source], source))
		require.NoError(t, err)
		require.Equal(t, 1, strings.Count(string(text), change.old), "%q needs %s to have %q once", s.name, change.file, change.old)

		copies[source] = filepath.Join(folder, strconv.Itoa(i))
		require.NoError(t, os.WriteFile(copies[source], []byte(strings.Replace(string(text), change.old, change.replacement, 1)), 0o600))
	}

	overlay, err := json.Marshal(map[string]any{"Replace": copies})
	require.NoError(t, err)

	path := filepath.Join(folder, "overlay.json")
	require.NoError(t, os.WriteFile(path, overlay, 0o600))

	return path
}
