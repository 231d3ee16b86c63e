package command

import (
	"math"
	"strings"

	"cel.dev/cel-go/common/cost"
	"cel.dev/cel-go/common/overloads"
)

const (
	// leastValueBytes is a digit and a comma.
	leastValueBytes = 2
	// numberCharacters is enough to print any number, time or duration in the default way.
	numberCharacters = 40
	// formattedCharacters is enough for any number in a format string.
	formattedCharacters = 500
)

// worstCost estimates the cost of a rule over all the uses of its value in one payload.
//
// Values share the payload's bytes, so they are many and small, or few and large. To suppose both at once would
// refuse even a plain loop over strings. Instead this tries each power of two for the bytes of the value, and
// within those, for the bytes of the items that the rule loops over.
func (e *expression) worstCost(this place, uses uint64) uint64 {
	var worst uint64

	for room := uint64(maxPayloadBytes); room >= leastValueBytes; room /= 2 {
		for itemRoom := room; itemRoom >= leastValueBytes; itemRoom /= 2 {
			estimate, err := e.env.EstimateCost(e.checked, scenario{rule: e, this: this, room: room, itemRoom: itemRoom})
			if err != nil {
				return math.MaxUint64
			}

			worst = max(worst, cost.SafeMultiply(max(estimate.Max, 1), min(uses, maxPayloadBytes/room)))
		}

		if maxPayloadBytes/room >= uses {
			break
		}
	}

	return worst
}

// scenario is one way to fill a payload. It tells cel-go's estimator what that cannot know.
type scenario struct {
	rule           *expression
	this           place
	room, itemRoom uint64
}

// EstimateSize follows a path such as this.zones.@items.name through the schema.
func (s scenario) EstimateSize(node cost.AstNode) *cost.SizeEstimate {
	path := node.Path()
	if len(path) == 0 || path[0] != "this" || hasFixedSize(node.Type()) {
		return nil
	}

	// Only the outermost collection shares out its bytes, and only if each item is visited once.
	value, room, shares := s.this, s.room, !s.rule.revisits

	for _, step := range path[1:] {
		if value.collection != nil && shares {
			shares = false

			// A map's value that is named, as in this.labels.site, may hold all the bytes.
			if strings.HasPrefix(step, "@") {
				room = s.itemRoom
			}
		}

		if value = value.child(step); value.unknown {
			return nil
		}
	}

	size := value.size(room)
	if value.collection != nil && shares {
		size = min(size, room/s.itemRoom)
	}

	return &cost.SizeEstimate{Max: size}
}

// EstimateCallCost covers the functions that cel-go does not know, or misjudges by far.
func (s scenario) EstimateCallCost(function, overload string, target *cost.AstNode, args []cost.AstNode) *cost.CallEstimate {
	if target != nil {
		args = append([]cost.AstNode{*target}, args...)
	}

	size := func(i int) uint64 { return cost.EstimateSize(s, args[i]).Max }

	switch function {
	case overloads.Matches:
		return scan(cost.SafeMultiply(cost.SafeAdd(size(0), 1), s.rule.patterns[args[1].Expr().ID()]), 1)
	case overloads.StartsWith, overloads.EndsWith:
		return scan(min(size(0), size(1)), 1)
	case overloads.Contains, "isEmail", "isHostname", "isHostAndPort", "isIp", "isIpPrefix", "isUri", "isUriRef":
		return scan(size(0), 1)
	case "unique":
		return scan(cost.SafeMultiply(size(0), 10), 1)
	case overloads.TypeConvertString:
		if overload == overloads.StringToString || overload == overloads.BytesToString {
			return scan(size(0), size(0))
		}

		return scan(numberCharacters, numberCharacters)
	case "format":
		item := uint64(math.MaxUint64)
		if known := cost.EstimateSize(s, args[1]).Elem; known != nil {
			item = cost.SafeAdd(known.Max, formattedCharacters)
		}

		result := cost.SafeAdd(size(0), cost.SafeMultiply(size(1), item))

		return scan(result, result)
	default:
		return nil
	}
}

// scan is the cost of one pass over some characters, at cel-go's rate of ten to a unit.
func scan(characters, resultSize uint64) *cost.CallEstimate {
	return cost.NewCallEstimate(cost.Estimate{Max: 1 + characters/10}, &cost.SizeEstimate{Max: resultSize})
}
