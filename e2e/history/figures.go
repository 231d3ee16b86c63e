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
	count(&text, "runs", h.Stored.Runs, func(run *automationv1.Run) string { return cmp.Or(run.GetErrorCode(), run.GetStatus().String()) })
	count(&text, "executions", h.Stored.Executions, func(execution *workflowv1.Execution) string { return execution.GetStatus().String() })
	count(&text, "recipients", h.Stored.Recipients, func(person *notificationv1.Recipient) string {
		arrived := person.GetAttempts() > 0 && slices.ContainsFunc(h.Greetings, func(greeting Greeting) bool { return greeting.To == person.GetEmail() })

		return fmt.Sprintf("%s, arrived: %t", person.GetStatus(), arrived)
	})

	pumps, valves := h.SwitchedOffByStops()
	cancelled := list.Filter(h.Stored.Executions, func(execution *workflowv1.Execution) bool { return execution.GetError().GetCode() == "EMERGENCY_STOP" })

	fmt.Fprintf(&text, "%d emergency stops switched off %d pumps and %d valves, and cancelled %d executions\n",
		len(h.Acknowledged.Stops), pumps, valves, len(cancelled))
	fmt.Fprintf(&text, "received: %d commands, %d tasks, %d greetings, %d events\n", len(h.Commands), len(h.Tasks), len(h.Greetings), len(h.Followed))
	fmt.Fprintf(&text, "%d terms sent commands\n", len(h.firstOfEachTerm()))

	failovers := h.failovers()

	for _, kind := range slices.Sorted(maps.Keys(failovers)) {
		fmt.Fprintf(&text, "failover after %q: %v\n", kind, slices.Sorted(slices.Values(failovers[kind])))
	}

	return text.String()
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
	return slices.CompactFunc(list.Filter(h.Stored.Changes, Change.sends), func(a, b Change) bool { return a.Term == b.Term })
}
