package history

import (
	"fmt"
	"slices"
	"strings"
	"time"

	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/internal/list"
)

// Group is some pumps that share a limit. The test says which they are, and does not ask the service.
type Group struct {
	Name        string
	Pumps       []string
	MaxActive   int
	MinStartGap time.Duration
}

// PumpRun is the time for which one start kept a limited pump on, by the pump's own account.
type PumpRun struct {
	Attempt

	Device      string
	From, Until time.Time
}

// checkPlaces requires that no group had more pumps on than it has places, or two starts closer than its gap, and that no
// start was left waiting.
func checkPlaces(h *History) []Violation {
	var found violations

	lost := h.lostSends()

	for _, group := range h.Groups {
		runs := h.pumpRunsOf(group)

		for i, run := range runs {
			// The service cannot count a start that a loss has made it forget.
			known := list.Filter(runs[:i], func(earlier PumpRun) bool {
				send, isLost := lost[earlier.Attempt]

				return !isLost || !h.lossBetween(send.At, run.From)
			})

			if on := pumpsOn(append(known, run), run.From); len(on) > group.MaxActive {
				found.add(run.Device, run.From, "with %s, %s had %v on, and its limit is %d", run.Attempt, group.Name, on, group.MaxActive)
			}

			if len(known) == 0 {
				continue
			}

			if last := known[len(known)-1]; run.From.Sub(last.From) < group.MinStartGap {
				found.add(run.Device, run.From, "%s started it %s after %s had started %s, and the gap of %s is %s",
					run.Attempt, run.From.Sub(last.From), last.Attempt, last.Device, group.Name, group.MinStartGap)
			}
		}
	}

	for _, run := range h.StillQueued {
		if slices.ContainsFunc(h.Groups, func(group Group) bool { return group.hasStart(run) }) {
			found.add(run.GetDeviceId(), run.GetCreatedAt().AsTime(), "run %d was left behind, with %s %s",
				run.GetId(), run.GetWaitReason(), run.GetLimitName())
		}
	}

	return found
}

// WaitedForFullGroups counts the starts that had not been sent at some moment when other pumps filled one of their groups.
func (h *History) WaitedForFullGroups() int {
	return len(list.Filter(h.Stored.Runs, func(start *automationv1.Run) bool {
		return slices.ContainsFunc(h.Groups, func(group Group) bool { return group.hasStart(start) && h.fullBeforeSending(group, start) })
	}))
}

func (h *History) fullBeforeSending(group Group, start *automationv1.Run) bool {
	from, until := start.GetCreatedAt().AsTime(), start.GetUpdatedAt().AsTime()
	if attempts := start.GetAttempts(); len(attempts) > 0 {
		until = attempts[0].GetSentAt().AsTime()
	}

	others := list.Filter(h.pumpRunsOf(group), func(run PumpRun) bool { return run.Device != start.GetDeviceId() })

	return slices.ContainsFunc(append(list.Map(others, func(run PumpRun) time.Time { return run.From }), from), func(instant time.Time) bool {
		return !instant.Before(from) && instant.Before(until) && len(pumpsOn(others, instant)) >= group.MaxActive
	})
}

func (g Group) hasStart(run *automationv1.Run) bool {
	return run.GetCommandType() == "PUMP_START" && slices.Contains(g.Pumps, run.GetDeviceId())
}

func (h *History) pumpRunsOf(group Group) []PumpRun {
	return list.Filter(h.PumpRuns, func(run PumpRun) bool { return slices.Contains(group.Pumps, run.Device) })
}

func pumpsOn(runs []PumpRun, instant time.Time) []string {
	on := list.Filter(runs, func(run PumpRun) bool { return !run.From.After(instant) && run.Until.After(instant) })

	return list.Distinct(list.Map(on, func(run PumpRun) string { return run.Device }))
}

// figuresOfPlaces names no source for a start whose run was lost.
func (h *History) figuresOfPlaces() string {
	runs, ofSteps := h.runsByID(), map[int64]bool{}

	for _, transitions := range h.Stored.Transitions {
		for _, transition := range transitions {
			ofSteps[transition.GetRunId()] = true
		}
	}

	var text strings.Builder

	count(&text, "starts of limited pumps", h.PumpRuns, func(run PumpRun) string {
		if ofSteps[run.RunID] {
			return "steps"
		}

		return runs[run.RunID].GetOrigin().String()
	})
	fmt.Fprintf(&text, "%d starts waited while their group was full\n", h.WaitedForFullGroups())

	return text.String()
}
