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
)

// A run has one output, however many results it gets. A device knows its litres only at the end, so a repeated result may
// add to it. A value replaces the earlier one of its name, so nothing counts twice.

// maxOutputBytes bounds an output as JSON.
const maxOutputBytes = 4 << 10

// Output returns what the device reported with its success, or else with its latest other result. It may be nil.
func (r *Run) Output() *structpb.Struct {
	if answer := r.answerWithOutput(); answer != nil {
		return convert.Struct(answer.Output)
	}

	return nil
}

func (r *Run) answerWithOutput() (found *column.Answer) {
	for i := range r.Attempts {
		for _, answer := range []*column.Answer{&r.Attempts[i].Answer, r.Attempts[i].Late} {
			if answer != nil && answer.Output != nil && (found == nil || found.Outcome != column.Succeeded) {
				found = answer
			}
		}
	}

	return found
}

// takeOutput adds the output of a result that has been taken in, and reports whether that changed anything. A result that
// contradicts what is known of its attempt adds nothing.
func (r *Run) takeOutput(attempt int32, outcome column.Outcome, output *structpb.Struct, now time.Time) bool {
	index := max(0, int(attempt-1-r.SkippedAttempts()))
	if len(output.GetFields()) == 0 || index >= len(r.Attempts) || finalOutcome(r.Attempts[index]) != outcome {
		return false
	}

	answer := cmp.Or(r.Attempts[index].Late, &r.Attempts[index].Answer)

	// A device acts once, so the successes of a run's attempts are one success.
	if first := r.answerWithOutput(); outcome == column.Succeeded && first != nil && first.Outcome == outcome {
		answer = first
	}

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
