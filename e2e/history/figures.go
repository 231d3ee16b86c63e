package history

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	notificationv1 "github.com/dakik-dev/dakik/gen/dakik/notification/v1"
	workflowv1 "github.com/dakik-dev/dakik/gen/dakik/workflow/v1"
	"github.com/dakik-dev/dakik/internal/list"
)

// Figures tells how much happened, and how long the failovers took. A fault that struck nothing is not counted.
func (h *History) Figures() string {
	var text strings.Builder

	struck := list.Filter(h.Faults, func(fault Fault) bool { return fault.Hits > 0 })

	count(&text, "faults", struck, func(fault Fault) string { return fault.Kind })
	count(&text, "processes that reported their clock's offset", list.Filter(h.Processes, func(process Process) bool { return process.OffsetReported }),
		func(process Process) string { return process.ClockOffset.String() })
	count(&text, "runs", h.Stored.Runs, func(run *automationv1.Run) string { return cmp.Or(run.GetErrorCode(), run.GetStatus().String()) })
	count(&text, "executions", h.Stored.Executions, func(execution *workflowv1.Execution) string {
		return fmt.Sprint(execution.GetWorkflow(), " ", execution.GetStatus())
	})
	count(&text, "recipients", h.Stored.Recipients, func(person *notificationv1.Recipient) string {
		arrived := person.GetStatus() != notificationv1.RecipientStatus_RECIPIENT_STATUS_EXCLUDED &&
			slices.ContainsFunc(h.Greetings, func(greeting Greeting) bool { return greeting.To == person.GetEmail() })

		return fmt.Sprintf("%s, arrived: %t", person.GetStatus(), arrived)
	})

	pumps, valves := h.SwitchedOffByStops()
	cancelled := list.Filter(h.Stored.Executions, func(execution *workflowv1.Execution) bool { return execution.GetError().GetCode() == "EMERGENCY_STOP" })

	fmt.Fprintf(&text, "%d emergency stops switched off %d pumps and %d valves, and cancelled %d executions\n",
		len(list.Filter(h.Acknowledged.Stops, Stop.GetStop)), pumps, valves, len(cancelled))
	fmt.Fprintf(&text, "%d starts found their key held; %d children; the workers had up to %d tasks of the limited handler at once\n",
		h.StartsOfHeldKeys(), h.Children(), slices.Max(append(list.Map(h.limitedLeases(), h.leasesAt), 0)))
	text.WriteString(h.figuresOfPlaces())
	text.WriteString(h.figuresOfBursts())
	fmt.Fprintf(&text, "received: %d commands, %d tasks, %d greetings, %d events\n", len(h.Commands), len(h.Tasks), len(h.Greetings), len(h.Followed))
	fmt.Fprintf(&text, "%d runs were lost, in %d alerts; the webhook accepted %d messages\n",
		len(h.Faulted()), len(groupBy(h.Stored.LostRuns, func(item LostRun) int64 { return item.AlertID })), len(h.Messages))
	fmt.Fprintf(&text, "%d terms sent commands, %d of them with a wrong clock\n", len(h.firstOfEachTerm()), h.TermsWithWrongClocks())

	for _, loss := range h.Losses() {
		text.WriteString(h.figuresOf(loss))
	}

	fmt.Fprintf(&text, "%d write-offs, %d redrives after them\n", len(h.writeOffs()), len(h.Redrives))

	failovers := h.failovers()

	for _, kind := range slices.Sorted(maps.Keys(failovers)) {
		fmt.Fprintf(&text, "failover after %q: %v\n", kind, slices.Sorted(slices.Values(failovers[kind])))
	}

	return text.String()
}

// StartsOfHeldKeys counts those that were answered with the execution of another.
func (h *History) StartsOfHeldKeys() int {
	return len(h.Acknowledged.Starts) - len(groupBy(h.Acknowledged.Starts, requestOf))
}

// Children counts the executions that a batch has started.
func (h *History) Children() int {
	return len(list.Filter(h.Stored.Executions, func(execution *workflowv1.Execution) bool { return execution.GetParentId() != 0 }))
}

// TermsWithWrongClocks counts those in which commands were sent by a process that had reported its offset.
func (h *History) TermsWithWrongClocks() int {
	return len(list.Filter(h.firstOfEachTerm(), func(first Change) bool {
		return slices.ContainsFunc(h.Processes, func(p Process) bool { return p.Number == first.Writer && p.OffsetReported && p.ClockOffset != 0 })
	}))
}

// Lost counts the unsafe attempts and the greetings that left while a standby was behind.
func (h *History) Lost(loss Promotion) (starts, greetings int) {
	return len(list.Filter(h.lostChanges(loss), Change.sendsUnsafe)),
		len(list.Filter(h.Greetings, func(greeting Greeting) bool {
			return greeting.At.After(loss.Behind) && greeting.At.Before(loss.Crashed)
		}))
}

func (h *History) figuresOf(loss Promotion) string {
	starts, greetings := h.Lost(loss)
	text := fmt.Sprintf("a loss of %s, with %d unsafe attempts and %d greetings", loss.Crashed.Sub(loss.Behind).Round(100*time.Millisecond), starts, greetings)

	if after := h.writeOffsAfter(loss.Crashed); len(after) > 0 {
		text += fmt.Sprint(", was written off after ", after[0].At.Sub(loss.Crashed).Round(100*time.Millisecond))
	}

	return text + "\n"
}

func count[Item any](text *strings.Builder, name string, items []Item, kindOf func(Item) string) {
	groups := groupBy(items, kindOf)

	fmt.Fprintf(text, "%d %s\n", len(items), name)

	for _, kind := range slices.Sorted(maps.Keys(groups)) {
		fmt.Fprintf(text, "%8d %s\n", len(groups[kind]), kind)
	}
}

// failovers returns, for each kind of fault that deposes, the times from such a fault until another term committed a
// command. It leaves out those that overlap a fault which halts.
func (h *History) failovers() map[string][]time.Duration {
	times, firsts := map[string][]time.Duration{}, h.firstOfEachTerm()

	for _, fault := range h.Faults {
		next := slices.IndexFunc(firsts, func(first Change) bool {
			return first.At.After(fault.Began) && ProcessName(first.Writer) != fault.Victim
		})
		if !fault.Deposes || fault.Hits == 0 || next < 0 {
			continue
		}

		halted := slices.ContainsFunc(h.Faults, func(other Fault) bool {
			return other.Halts && other.Began.Before(firsts[next].At) && other.Ended.After(fault.Began)
		})

		if !halted {
			times[fault.Kind] = append(times[fault.Kind], firsts[next].At.Sub(fault.Began).Round(10*time.Millisecond))
		}
	}

	return times
}

func (h *History) firstOfEachTerm() []Change {
	return slices.CompactFunc(list.Filter(h.committed(), Change.sends), func(a, b Change) bool { return a.Term == b.Term && a.Writer == b.Writer })
}
