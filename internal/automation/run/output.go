package run

import (
	"cmp"
	"encoding/json"
	"maps"
	"math"
	"slices"
	"time"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/dakik-dev/dakik/internal/api/convert"
	"github.com/dakik-dev/dakik/internal/api/storable"
	"github.com/dakik-dev/dakik/internal/column"
	"github.com/dakik-dev/dakik/internal/list"
)

// A run has one output, however many results it gets. A device knows its litres only at the end, so a repeated result may
// add to it, even as an error. A value replaces the earlier one of its name, so nothing counts twice. But an attempt that the
// device refused is a try of its own, and its numbers are added. Not so for a stop, whose attempts all tell of one activity.

// maxOutputBytes bounds an output as JSON.
const maxOutputBytes = 4 << 10

// Output returns what the device has reported. It may be nil.
func (r *Run) Output() *structpb.Struct {
	var (
		refused []*structpb.Struct
		acted   []*column.Answer
	)

	for i := range r.Attempts {
		switch answers := answersWithOutput(&r.Attempts[i]); {
		case len(answers) == 0:
		case finalOutcome(r.Attempts[i]) == column.Failed && !r.Safe:
			refused = append(refused, outputOf(answers))
		default:
			acted = append(acted, answers...)
		}
	}

	if len(refused) == 0 {
		return outputOf(acted)
	}

	return sumOutputs(append(refused, outputOf(acted)))
}

func answersWithOutput(attempt *column.Attempt) []*column.Answer {
	return list.Filter([]*column.Answer{&attempt.Answer, attempt.Late}, func(a *column.Answer) bool { return a != nil && a.Output != nil })
}

// outputOf takes each value from the success, or else from the last answer that has it.
func outputOf(answers []*column.Answer) (output *structpb.Struct) {
	for _, successes := range []bool{false, true} {
		for _, answer := range answers {
			switch {
			case (answer.Outcome == column.Succeeded) != successes:
			case output == nil:
				output = convert.Struct(answer.Output)
			default:
				output = mergeOutput(output, convert.Struct(answer.Output))
			}
		}
	}

	return output
}

// sumOutputs adds up the numbers, and keeps the last of any other value.
func sumOutputs(outputs []*structpb.Struct) *structpb.Struct {
	total, sums := &structpb.Struct{Fields: map[string]*structpb.Value{}}, map[string]float64{}

	for _, output := range outputs {
		maps.Copy(total.GetFields(), output.GetFields())

		for name, number := range numbersOf(output) {
			sums[name] += number
		}
	}

	for name, sum := range sums {
		total.Fields[name] = structpb.NewNumberValue(sum)
	}

	return mergeOutput(nil, total)
}

// answerToAddTo returns where the output of a result for the attempt is kept.
func (r *Run) answerToAddTo(attempt *column.Attempt, outcome column.Outcome) *column.Answer {
	answer := cmp.Or(attempt.Late, &attempt.Answer)

	// The repeat of a result that has been corrected since must not undo the correction.
	if attempt.Answer.Outcome == outcome {
		answer = &attempt.Answer
	}

	if answer.Outcome != column.Succeeded {
		return answer
	}

	// A device acts once, so the successes of a run's attempts are one success.
	for i := range r.Attempts {
		for _, other := range answersWithOutput(&r.Attempts[i]) {
			if other.Outcome == column.Succeeded {
				return other
			}
		}
	}

	return answer
}

// takeOutput adds the output of a result that has been taken in, and reports whether that changed anything.
func (r *Run) takeOutput(attempt int32, outcome column.Outcome, output *structpb.Struct, now time.Time) bool {
	index := int(attempt - 1 - r.SkippedAttempts())
	if len(output.GetFields()) == 0 || index >= len(r.Attempts) || index < 0 && outcome != column.Succeeded {
		return false
	}

	answer := r.answerToAddTo(&r.Attempts[max(0, index)], outcome)

	var known *structpb.Struct
	if answer.Output != nil {
		known = convert.Struct(answer.Output)
	}

	merged := mergeOutput(known, output)
	if len(merged.GetFields()) == 0 || proto.Equal(known, merged) {
		return false
	}

	answer.Output = json.RawMessage(convert.JSONText(merged.AsMap()))
	r.touch(now)

	return true
}

// mergeOutput drops what cannot be stored, and what does not fit. Numbers are summed, so they have the first claim to room.
func mergeOutput(known, added *structpb.Struct) *structpb.Struct {
	fields := map[string]*structpb.Value{}
	maps.Copy(fields, known.GetFields())

	for name, value := range added.GetFields() {
		member := &structpb.Struct{Fields: map[string]*structpb.Value{name: value}}
		number := value.GetNumberValue()

		if !math.IsNaN(number) && !math.IsInf(number, 0) && storable.CheckStruct(member) == nil && storable.CheckNumbers(value) == nil {
			fields[name] = value
		}
	}

	kept, names, room := map[string]*structpb.Value{}, slices.Sorted(maps.Keys(fields)), maxOutputBytes-len("{")

	for _, numbers := range []bool{true, false} {
		for _, name := range names {
			if _, isNumber := fields[name].GetKind().(*structpb.Value_NumberValue); isNumber != numbers || len(name) > room {
				continue
			}

			if size := len(convert.JSONText(name)) + len(convert.JSONText(fields[name].AsInterface())) + len(":,"); size <= room {
				kept[name], room = fields[name], room-size
			}
		}
	}

	return &structpb.Struct{Fields: kept}
}
