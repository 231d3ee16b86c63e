package history

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"
)

const (
	// A story covers a failover before its violation, and a moment after it.
	storyBefore = 6 * time.Second
	storyAfter  = time.Second

	// everybody is the subject of the lines that belong in every story.
	everybody = "*"
	operator  = "the operator"
	database  = "the database"
)

type line struct {
	at            time.Time
	subject, text string
}

func (l line) String() string {
	return fmt.Sprintf("%s  %-14s %s\n", l.at.UTC().Format("15:04:05.000"), l.subject, l.text)
}

// Timeline tells all that was recorded, the replicas' logs included, in order of time.
func (h *History) Timeline() string {
	return h.tell(func(line) bool { return true })
}

// Story tells a violation among the faults and the changes of leader around it, and what else happened to its subject.
func (h *History) Story(v Violation) string {
	return line{v.At, v.Subject, v.Text}.String() + "\n" + h.tell(func(l line) bool {
		return (l.subject == v.Subject || l.subject == everybody) && l.at.After(v.At.Add(-storyBefore)) && l.at.Before(v.At.Add(storyAfter))
	})
}

func (h *History) tell(wanted func(line) bool) string {
	lines := slices.Concat(h.linesOfCluster(), h.linesOfLosses(), h.linesOfStops(), h.linesOfDevices(), h.linesOfExecutions(),
		h.linesOfBursts(), h.linesOfAlerts(), h.linesOfMail())
	slices.SortStableFunc(lines, func(a, b line) int { return a.at.Compare(b.at) })

	var text strings.Builder

	for _, l := range lines {
		if wanted(l) {
			text.WriteString(l.String())
		}
	}

	return text.String()
}

type lines []line

func (l *lines) add(subject string, at time.Time, format string, args ...any) {
	*l = append(*l, line{at, subject, fmt.Sprintf(format, args...)})
}

func (h *History) linesOfCluster() (told lines) {
	for _, fault := range h.Faults {
		told.add(everybody, fault.Began, "FAULT %s %s", fault.Kind, fault.Victim)
		told.add(everybody, fault.Ended, "over: %s, which struck %d", fault.Kind, fault.Hits)
	}

	for _, process := range h.Processes {
		told.add(everybody, process.Began, "%s starts as %s, with its clock %s ahead", ProcessName(process.Number), process.Holder, process.ClockOffset)
		told = append(told, withoutRepeats(process.lines())...)
	}

	for _, first := range h.firstOfEachTerm() {
		told.add(everybody, first.At, "term %d, of %s, sends its first command", first.Term, first.Holder)
	}

	return told
}

func (h *History) linesOfLosses() (told lines) {
	for _, promotion := range h.Promotions {
		told.add(everybody, promotion.Crashed, "PROMOTION: the primary is gone, and with it %d changes of runs", len(h.lostChanges(promotion)))
	}

	for _, writeOff := range h.writeOffs() {
		told.add(everybody, writeOff.At, "WRITE-OFF: it leaves hold %d", writeOff.HoldID)
	}

	for id, asked := range h.Resumed {
		told.add(everybody, asked, "the operator resumes, and releases hold %d", id)
	}

	for _, redrive := range h.Redrives {
		told.add(executionName(redrive.ExecutionID), redrive.Asked, "the operator redrives it")
	}

	return told
}

// lines gives a line with no time of its own, as a panic's, that of the one before it.
func (l Process) lines() (told lines) {
	at := l.Began

	for text := range strings.Lines(l.Log) {
		stamp, rest, _ := strings.Cut(strings.TrimPrefix(text, "time="), " ")

		if logged, err := time.Parse(time.RFC3339, stamp); err == nil {
			at, text = logged.Add(-l.ClockOffset), rest
		}

		told.add(ProcessName(l.Number), at, "%s", strings.TrimSpace(text))
	}

	return told
}

var warningLine = regexp.MustCompile(`level=(WARN|ERROR) msg="[^"]*"`)

// withoutRepeats keeps a warning once a second. An outage has each call and each duty log the same.
func withoutRepeats(log lines) lines {
	seen := map[string]time.Time{}

	return slices.DeleteFunc(log, func(l line) bool {
		message := warningLine.FindString(l.text)

		repeat := message != "" && l.at.Sub(seen[message]) < time.Second
		if !repeat {
			seen[message] = l.at
		}

		return repeat
	})
}

func (h *History) linesOfStops() (told lines) {
	for _, stop := range h.Acknowledged.Stops {
		covered := fmt.Sprint(stop.Devices)
		if stop.GetAll() {
			covered = "all"
		}

		told.add(everybody, stop.Answered, "HOLD %d is in force on %s; a stop: %t", stop.GetId(), covered, stop.GetStop())

		if !stop.ReleaseAsked.IsZero() {
			told.add(everybody, stop.ReleaseAsked, "the operator releases hold %d", stop.GetId())
		}

		if !stop.Confirmed.IsZero() {
			told.add(everybody, stop.Confirmed, "all have confirmed hold %d", stop.GetId())
		}
	}

	return told
}

func (h *History) linesOfDevices() (told lines) {
	for _, change := range h.committed() {
		told.add(change.Device, change.At, "%s commits %s as %s", ProcessName(change.Writer), change.Attempt, change.Status)
	}

	for _, command := range h.Commands {
		told.add(command.Device, command.At, "gets %s, with %s left", command.Attempt, command.ExpiresAt.Sub(command.At).Round(time.Millisecond))
	}

	for _, s := range h.Switches {
		told.add(s.Device, s.At, "switches %s for %s; on: %t", s.Part, s.Attempt, s.On)
	}

	for _, run := range h.PumpRuns {
		told.add(run.Device, run.From, "runs for %s, for %s", run.Until.Sub(run.From).Round(time.Millisecond), run.Attempt)
	}

	for _, answer := range h.Answers {
		told.add(answer.Device, answer.At, "answers %s with %s; acknowledged: %t", answer.Attempt, answer.Outcome, answer.Acknowledged)
	}

	for _, run := range h.Stored.Runs {
		told.add(run.GetDeviceId(), run.GetUpdatedAt().AsTime(), "run %d, %s, a %s, is left %s %s %s",
			run.GetId(), run.GetIdempotencyKey(), run.GetCommandType(), run.GetStatus(), run.GetErrorCode(), run.GetErrorMessage())
	}

	return told
}

func (h *History) linesOfExecutions() (told lines) {
	for _, task := range h.Tasks {
		told.add(executionName(task.GetExecutionId()), task.At, "a worker gets %q #%d as task %s; done: %t, applied: %t",
			task.label(), task.GetAttempt(), task.GetToken(), task.Done, task.Applied)
	}

	for id, transitions := range h.Stored.Transitions {
		for _, transition := range transitions {
			told.add(executionName(id), transition.GetEndedAt().AsTime(), "%q #%d ends; run: %d, error: %v",
				labelOf(transition), transition.GetAttempt(), transition.GetRunId(), transition.GetError())
		}
	}

	return told
}

func (h *History) linesOfAlerts() (told lines) {
	for _, message := range h.Messages {
		for _, event := range message.Events {
			told.add("the webhook", message.At, "accepts %s of alert %d, from revision %d to %d: %s",
				event.GetType(), event.GetAlert().GetId(), event.GetPreviousRevision(), event.GetAlert().GetRevision(), event.GetAlert().GetSummary())
		}
	}

	return told
}

func (h *History) linesOfMail() (told lines) {
	told.add(everybody, h.ApprovalAsked, "the approver approves")

	for _, greeting := range h.Greetings {
		told.add(greeting.To, greeting.At, "gets a greeting")
	}

	for _, person := range h.Stored.Recipients {
		if person.GetAttempts() > 0 {
			told.add(person.GetEmail(), person.GetAttemptedAt().AsTime(), "attempt %d, the last, begins; it leaves %s: %s",
				person.GetAttempts(), person.GetStatus(), person.GetReply())
		}
	}

	return told
}
