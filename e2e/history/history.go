// Package history is what the fault test records, and the checks of that record. The checks are pure functions, and
// none of them depends on how fast the machine was. All instants are readings of that one machine's clock.
package history

import (
	"time"

	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	notificationv1 "github.com/dakik-dev/dakik/gen/dakik/notification/v1"
	workflowv1 "github.com/dakik-dev/dakik/gen/dakik/workflow/v1"
)

// History is one run of the fault test.
type History struct {
	Faults    []Fault
	Processes []Process
	// Ended is when the devices and the workers were stopped.
	Ended time.Time

	// Workflow is what every execution follows.
	Workflow *workflowv1.Workflow
	// Acknowledged is what callers were told had been done.
	Acknowledged Acknowledged
	// UnexpectedErrors are answers that no fault excuses, such as an internal error.
	UnexpectedErrors []UnexpectedError

	Commands []Command
	Answers  []Answer
	Switches []Switch
	Tasks    []Task
	// Followed is what a reader of the event log got, resuming from its cursor through every fault.
	Followed []*automationv1.Event

	// Invited are the addresses on the list that the approver saw, and ApprovalAsked is when the first call to approve began.
	Invited       []string
	ApprovalAsked time.Time
	Greetings     []Greeting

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

	Began, Ended time.Time
	// Crash says how it ended, if it had begun to serve and then did not end as it was told to.
	Crash string
	Log   string
}

// Acknowledged holds the responses to the operator's writes. Each was repeated, with its request id, until it had one.
type Acknowledged struct {
	// Jobs have their request ids as names, and Starts as the input's "request".
	Jobs     []*automationv1.Job
	Starts   []*workflowv1.Execution
	Triggers []*automationv1.Run
	Cancels  []*workflowv1.Execution
	Stops    []Stop
}

// UnexpectedError is a call's error.
type UnexpectedError struct {
	At    time.Time
	Error string
}

// Attempt names one sending of a run's command.
type Attempt struct {
	RunID  int64
	Number int32
}

// Command is a copy of an attempt that reached its device.
type Command struct {
	Attempt

	Device        string
	At, ExpiresAt time.Time
}

// Answer is a device's result. At is just before it was first sent.
type Answer struct {
	Attempt

	Device  string
	At      time.Time
	Outcome automationv1.AttemptOutcome
	// Acknowledged says that ReportResults has taken it. A broker's word does not count.
	Acknowledged bool
}

// Task is a task that reached a worker, and what the worker did. Its result repeats its token.
type Task struct {
	*workflowv1.Task

	At time.Time
	// Done says that the step, or its undo, took effect, whether or not the worker then said so.
	Done bool
	// Applied says that ReportTasks took its result as in time.
	Applied bool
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
	Executions  []*workflowv1.Execution
	Transitions map[int64][]*workflowv1.Transition
	Day         *notificationv1.Run
	Recipients  []*notificationv1.Recipient

	// Changes are in the order in which they were committed, for each device.
	Changes []Change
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
}

func (c Change) sends() bool { return c.Status == "sent" }
