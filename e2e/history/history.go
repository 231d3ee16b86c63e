// Package history is what the fault test records, and the checks of that record. The checks are pure functions, and
// none of them depends on how fast the machine was. All instants are readings of that one machine's clock, which is the database's.
package history

import (
	"time"

	"google.golang.org/protobuf/proto"

	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	notificationv1 "github.com/dakik-dev/dakik/gen/dakik/notification/v1"
	workflowv1 "github.com/dakik-dev/dakik/gen/dakik/workflow/v1"
)

// The names of the workflows.
const (
	Watering = "chaos"
	Invoice  = "invoice"
	Batch    = "batch"
	Pumping  = "pump"
)

// History is one run of the fault test.
type History struct {
	Faults    []Fault
	Processes []Process
	// Promotions are oldest first.
	Promotions []Promotion
	// Began is before the first replica was started, and Ended is when the devices and the workers were stopped.
	Began, Ended time.Time

	// Workflows are by name.
	Workflows map[string]*workflowv1.Workflow
	// Acknowledged is what callers were told had been done.
	Acknowledged Acknowledged
	// UnexpectedErrors are answers that no fault excuses, such as an internal error.
	UnexpectedErrors []UnexpectedError
	// Resumed has, for each write-off's hold, when the first call to release it began.
	Resumed  map[int64]time.Time
	Redrives []Redrive

	// Groups are those of all the limits, and PumpRuns are in the order in which they began.
	Groups   []Group
	PumpRuns []PumpRun
	// StillQueued is the queue once the work had finished, or had had its time to, before the last stop.
	StillQueued []*automationv1.Run

	Bursts    []Burst
	Sightings []Sighting

	Commands []Command
	Answers  []Answer
	Switches []Switch
	Tasks    []Task
	// Followed is what a reader of the event log got, resuming from its cursor through every fault. It begins
	// afresh when the cursor is refused.
	Followed []*automationv1.Event
	// Messages are those that the webhook has accepted.
	Messages []Message

	// Invited are the addresses on the list that the approver saw, and ApprovalAsked is when the first call to approve began.
	Invited       []string
	ApprovalAsked time.Time
	// Approval is the call that was answered, even if with a refusal.
	Approval  Call
	Greetings []Greeting

	Stored Stored
}

// Fault is something that was done to the service or to those around it.
type Fault struct {
	Kind, Victim string
	Began, Ended time.Time
	// Hits counts the processes, connections, commands, tasks or mails that it struck.
	Hits int
	// Deposes says that it takes the leader away, and Halts that it keeps the database from any leader for a time.
	Deposes, Halts bool
}

// Process is one process of a replica.
type Process struct {
	// Number is how the database knows its connections, and Holder how it would be named in the lease.
	Number int
	Holder string

	// ClockOffset is how far its clock was set ahead, and OffsetReported says that its metric agreed.
	ClockOffset    time.Duration
	OffsetReported bool

	// Served is zero if it never began to.
	Began, Served, Ended time.Time
	// Crash says how it ended, if it had begun to serve and then did not end as it was told to.
	Crash string
	Log   string
}

// Acknowledged holds the responses to the operator's writes. Each was repeated, with its request id, until it had one.
type Acknowledged struct {
	// Jobs have their request ids as names, and Starts as the input's "request". A start whose key was held has the holder.
	Jobs     []*automationv1.Job
	Starts   []*workflowv1.Execution
	Triggers []*automationv1.Run
	Cancels  []*workflowv1.Execution
	Stops    []Stop
	// Rivals are those of the Jobs that were added to outrank another at their one occurrence.
	Rivals []*automationv1.Job
	// Calls has the try that was answered, for each of those and for each stop's hold.
	Calls map[proto.Message]Call
	// JobChanges are by the job's id.
	JobChanges map[int64]JobChange
}

// UnexpectedError is a call's error.
type UnexpectedError struct {
	At    time.Time
	Error string
	// Gone says that an id or a cursor was not known, or that the mail was off, which only a loss explains.
	Gone bool
}

// Attempt names one sending of a run's command.
type Attempt struct {
	RunID  int64
	Number int32
}

// Command is a copy of an attempt that reached its device.
type Command struct {
	Attempt

	JobID              int64
	Device, Type       string
	Due, At, ExpiresAt time.Time
	// Duration is that in its payload, or zero.
	Duration time.Duration
}

// Answer is a device's result. At is just before it was first sent.
type Answer struct {
	Attempt

	Device  string
	At      time.Time
	Outcome automationv1.AttemptOutcome
	// Acknowledged says that ReportResults has taken it, in Report. A broker's word does not count.
	Acknowledged bool
	Report       Call
}

// Task is a task that reached a worker, and what the worker did. Its result repeats its token.
type Task struct {
	*workflowv1.Task

	// Poll is the call that brought it, At the end of that.
	Poll Call
	At   time.Time
	// Done says that the step, or its undo, took effect, whether or not the worker then said so.
	Done bool
	// Applied says that ReportTasks took its result as in time, in Report.
	Applied bool
	Report  Call
}

// Greeting is a mail of the day that the mail server has kept.
type Greeting struct {
	To string
	At time.Time
}

// Stored is the database once the work has finished, or has had its time to.
type Stored struct {
	Jobs        []*automationv1.Job
	Runs        []*automationv1.Run
	Holds       []*automationv1.Hold
	Log         []*automationv1.Event
	LostRuns    []LostRun
	Executions  []*workflowv1.Execution
	Transitions map[int64][]*workflowv1.Transition
	Day         *notificationv1.Run
	Recipients  []*notificationv1.Recipient

	Witnessed
}

// Witnessed is what the test reads from a database with its own queries.
type Witnessed struct {
	// Changes are in the order in which they were committed, for each device.
	Changes    []Change
	WriteOffs  []WriteOff
	LeftBehind []LeftBehind
}

// LeftBehind is a child that had not ended when its parent committed as past its for_each, or as ended.
type LeftBehind struct {
	ParentID, ChildID   int64
	Status, ChildStatus string
	At                  time.Time
}

// Change is a run's new status or attempt, as a trigger of the test saw it being committed.
type Change struct {
	Attempt

	Device, Status string
	At             time.Time
	// Writer is the Number of the process that made it. Holder had the lease at that moment, for that Term.
	Writer int
	Holder string
	Term   int64

	// These are the run's. HoldID and Valve may be zero.
	Key, Type string
	Scheduled bool
	HoldID    int64
	Valve     int
}

func (c Change) sends() bool { return c.Status == "sent" }

func (c Change) sendsUnsafe() bool { return c.sends() && !isSafeType(c.Type) }
