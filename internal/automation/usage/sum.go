package usage

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"time"

	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
)

// Key says what a sum is of.
type Key struct {
	// Group is a device, or a value of a label. It is empty in a total.
	Group       string `json:"g"`
	CommandType string `json:"t"`
}

// Compare gives the order of sums.
func (k Key) Compare(other Key) int {
	return cmp.Or(cmp.Compare(k.Group, other.Group), cmp.Compare(k.CommandType, other.CommandType))
}

// Sum is what some records came to in a period.
type Sum struct {
	Key

	// UnconfirmedSeconds leaves out the time in which the same thing is known to have been on.
	Seconds, UnconfirmedSeconds float64
	Runs                        int64
	Outputs                     map[string]float64
}

// Sums gathers sums by key.
type Sums map[Key]*Sum

// Add counts a part under a group.
func (s Sums) Add(group string, part *Sum) {
	key := Key{Group: group, CommandType: part.CommandType}
	if s[key] == nil {
		s[key] = &Sum{Key: key, Outputs: map[string]float64{}}
	}

	sum := s[key]
	sum.Seconds += part.Seconds
	sum.UnconfirmedSeconds += part.UnconfirmedSeconds
	sum.Runs += part.Runs

	for name, number := range part.Outputs {
		sum.Outputs[name] += number
	}
}

// Sorted returns the sums in the order of their keys.
func (s Sums) Sorted() []*Sum {
	return slices.SortedFunc(maps.Values(s), func(a, b *Sum) int { return a.Compare(b.Key) })
}

// Message returns the sum as the API shows it, but for its group.
func (s *Sum) Message() *automationv1.Usage {
	outputs := make(map[string]float64, len(s.Outputs))
	for name, number := range s.Outputs {
		outputs[name] = withoutNoise(number)
	}

	return &automationv1.Usage{
		CommandType:      s.CommandType,
		Hours:            s.Seconds / time.Hour.Seconds(),
		UnconfirmedHours: s.UnconfirmedSeconds / time.Hour.Seconds(),
		RunCount:         s.Runs,
		Outputs:          outputs,
	}
}

// withoutNoise has 0.1 and 0.2 come to 0.3.
func withoutNoise(number float64) float64 {
	if number == float64(int64(number)) {
		return number
	}

	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(number, 'g', 14, 64), 64) // It has just been written.

	return rounded
}
