package run

import (
	"slices"

	"google.golang.org/protobuf/types/known/structpb"

	"github.com/dakik-dev/dakik/internal/automation/jobdef"
	"github.com/dakik-dev/dakik/internal/automation/usage"
	"github.com/dakik-dev/dakik/internal/column"
)

// A run's usage follows from its attempts and its stop, so writing it again changes nothing. A device acts once for a run:
//
//   - A start is on for its duration from when its first successful attempt was sent.
//   - With no success, an unanswered attempt makes it unconfirmed, from when the first such was sent.
//   - A stop ends it when the stop is acknowledged or, if that came late, when the stop was sent.
//   - A start whose success comes after that may have overtaken the stop, so it is unconfirmed for its duration from the stop on.

// usageNote is a run whose usage may have changed.
type usageNote struct {
	run   *Run
	types jobdef.CommandTypes
	// successes are the attempts that have just turned out to have succeeded.
	successes []column.Attempt
}

func (d *Device) noteUsage(r *Run, types jobdef.CommandTypes) *usageNote {
	index := slices.IndexFunc(d.usageNotes, func(note usageNote) bool { return note.run == r })
	if index < 0 {
		index, d.usageNotes = len(d.usageNotes), append(d.usageNotes, usageNote{run: r, types: types})
	}

	return &d.usageNotes[index]
}

// TakeUsage adds to changes what has been learnt since the last call. New runs must have been given their ids.
func (d *Device) TakeUsage(changes *usage.Changes) {
	for _, note := range d.usageNotes {
		note.run.addUsage(changes, note.types, note.successes)

		unconfirmed := func(a column.Activity) bool { return a.RunID == note.run.ID && !a.Confirmed }

		if len(note.successes) > 0 && slices.ContainsFunc(d.Activities, unconfirmed) {
			changes.LateStarts = append(changes.LateStarts,
				usage.LateStart{RunID: note.run.ID, Duration: note.types[note.run.CommandType].Duration(note.run.CommandPayload)})
		}
	}

	d.usageNotes = nil
}

func (r *Run) addUsage(changes *usage.Changes, types jobdef.CommandTypes, successes []column.Attempt) {
	record, answered := r.usageRecord(types)
	if !answered {
		return
	}

	targets := r.stopTargets(types)
	if len(targets) == 0 {
		// A refusal that comes late takes back what the silence had counted.
		refusedLate := slices.ContainsFunc(r.Attempts, func(a column.Attempt) bool { return a.Late != nil })

		if record.Outputs != nil || types.StartsActivity(r.CommandType) && (record.Counted || refusedLate) {
			changes.Records = append(changes.Records, record)
		}

		return
	}

	for _, attempt := range successes {
		stop := usage.Stop{DeviceID: r.DeviceID, Targets: targets, SentAt: attempt.SentAt, At: attempt.SentAt}
		if attempt.Late == nil {
			stop.At, stop.Latest = attempt.Answer.At, true
		}

		changes.Stops = append(changes.Stops, stop)
	}

	if record.Outputs != nil {
		changes.StopOutputs = append(changes.StopOutputs,
			usage.StopOutput{RunID: r.ID, DeviceID: r.DeviceID, Targets: targets, SentAt: record.StartedAt, Outputs: record.Outputs})
	}
}

// usageRecord reports false for a run of which there is nothing to tell yet.
func (r *Run) usageRecord(types jobdef.CommandTypes) (usage.Record, bool) {
	record := usage.Record{RunID: r.ID, DeviceID: r.DeviceID, CommandType: r.CommandType, Outputs: numbersOf(r.Output())}

	first := func(outcome column.Outcome) int {
		return slices.IndexFunc(r.Attempts, func(a column.Attempt) bool { return finalOutcome(a) == outcome })
	}

	switch succeeded, unanswered := first(column.Succeeded), first(column.TimedOut); {
	case succeeded >= 0:
		record.StartedAt, record.Counted, record.Confirmed = r.Attempts[succeeded].SentAt, true, true
	case unanswered >= 0:
		record.StartedAt, record.Counted = r.Attempts[unanswered].SentAt, true
	case r.OutcomeUnknown && (len(r.Attempts) == 0 || r.ErrorCode == CodeRestored):
		// It was written off.
		record.StartedAt, record.Counted = r.ScheduledAt, true
	case len(r.Attempts) > 0:
		record.StartedAt = r.Attempts[0].SentAt
	default:
		return record, false
	}

	record.EndsAt = record.StartedAt

	if kind := types[r.CommandType]; types.StartsActivity(r.CommandType) {
		record.Target = kind.Target(kind, r.CommandPayload)

		if record.Counted {
			record.EndsAt = endOf(r.activity(record.StartedAt, record.StartedAt, types))
		}
	}

	return record, true
}

// stopTargets returns what the run would switch off, by the type that switches it on.
func (r *Run) stopTargets(types jobdef.CommandTypes) (targets map[string]string) {
	if !types.Safe(r.CommandType) {
		return nil
	}

	for name, start := range types {
		if start.Activity.GetEndedBy() != r.CommandType {
			continue
		}

		if targets == nil {
			targets = map[string]string{}
		}

		targets[name] = start.Target(types[r.CommandType], r.CommandPayload)
	}

	return targets
}

// numbersOf returns the numbers at the top of an output, or nil if there are none.
func numbersOf(output *structpb.Struct) (numbers map[string]float64) {
	for name, value := range output.GetFields() {
		if number, is := value.GetKind().(*structpb.Value_NumberValue); is {
			if numbers == nil {
				numbers = map[string]float64{}
			}

			numbers[name] = number.NumberValue
		}
	}

	return numbers
}
