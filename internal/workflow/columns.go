package workflow

import (
	"time"

	"github.com/dakik-dev/dakik/internal/api/convert"
	"github.com/dakik-dev/dakik/internal/column"
)

// What follows from an execution's progress for the columns by which it is found, and for who is to be woken.

// soon is how near a timer must be to wake the leader. It finds the others when it next polls.
const soon = 5 * time.Second

func taskTopic(handler string) string {
	return "workflow/tasks/" + handler
}

// topics are those of whoever the execution now waits for.
func (m *machine) topics() (topics []string) {
	switch {
	case m.Awaiting == column.Worker:
		topics = append(topics, taskTopic(m.awaitedHandler()))
	case m.Awaiting == column.Dispatch:
		topics = append(topics, CommandTopic)
	case m.settled && m.row.ScheduleID != 0:
		topics = append(topics, ScheduleTopic)
	}

	if wake := m.wakeAt(); wake != nil && wake.Sub(m.now) < soon {
		topics = append(topics, TimerTopic)
	}

	return topics
}

func (m *machine) changedOutputs() string {
	if !m.outputsChanged {
		return ""
	}

	return convert.JSONText(m.outputs)
}

func (m *machine) stepName() string {
	if m.Step >= len(m.definition.steps) {
		return ""
	}

	return m.step().name
}

func (m *machine) awaitedHandler() string {
	if m.Awaiting != column.Worker {
		return ""
	}

	return m.action().name
}

func (m *machine) wakeAt() *time.Time {
	if m.Stopping {
		return nil
	}

	return m.Until
}

func (m *machine) awaitedRun() *int64 {
	if m.Awaiting != column.Dispatch && m.Awaiting != column.Device {
		return nil
	}

	return &m.RunID
}

func (m *machine) awaitedWorkflow() int64 {
	if m.Awaiting != column.Resume {
		return 0
	}

	return m.row.WorkflowID
}
