package command

import (
	"encoding/json"
	"math"
	"slices"

	"google.golang.org/protobuf/types/known/structpb"

	"github.com/dakik-dev/dakik/internal/api/convert"
)

// usualSteps are the multiples of a second that a schema may ask of a duration.
var usualSteps = []float64{5, 10, 30, 60, 300, 600, 900, 1800, 3600}

// Scale returns the canonical payload with its duration scaled to whole seconds, and never to none. If the schema refuses
// that duration, it takes a near one that is allowed. It returns nil if there is no duration, or the schema allows none.
func (t *Type) Scale(payload json.RawMessage, percent float64) json.RawMessage {
	name, planned := t.Activity.GetDurationField(), t.Duration(payload).Seconds()
	if planned == 0 {
		return nil
	}

	values := convert.Struct(payload)
	lasting := func(seconds float64) json.RawMessage {
		values.Fields[name] = structpb.NewNumberValue(seconds)
		scaled, _ := t.Check(values)

		return scaled
	}

	wanted := min(max(1, math.Round(planned*percent/100)), maxDuration.Seconds())
	if scaled := lasting(wanted); scaled != nil {
		return scaled
	}

	// A bound lies between the two, whether a standard rule sets it or one in CEL.
	nearest := planned
	for refused := wanted; math.Abs(nearest-refused) > 1; {
		if middle := math.Round((nearest + refused) / 2); lasting(middle) != nil {
			nearest = middle
		} else {
			refused = middle
		}
	}

	others := listedNumbers(fieldRules(singularScalar(t.message, name)))
	for _, step := range usualSteps {
		others = append(others, math.Floor(wanted/step)*step, math.Ceil(wanted/step)*step)
	}

	slices.Sort(others)

	for _, seconds := range others {
		if seconds >= 1 && math.Abs(seconds-wanted) < math.Abs(nearest-wanted) && lasting(seconds) != nil {
			nearest = seconds
		}
	}

	return lasting(nearest)
}
