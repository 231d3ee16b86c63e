package command

import (
	"math"
	"strings"

	"cel.dev/cel-go/common/cost"
	"cel.dev/cel-go/common/overloads"
)

const (
	// minValueBytes is a digit and a comma.
	minValueBytes = 2
	// numberCharacters is enough to print any number, time or duration in the default way.
	numberCharacters = 40
	// formattedCharacters is enough for any number in a format string.
	formattedCharacters = 500
)

// worstCost estimates the cost of a rule over all the uses of its value in one payload.
//
// Values share the payload's bytes, so they are many and small, or few and large. To assume both at once would
// reject even a plain loop over strings. Instead this tries each power of two for the bytes of the value, and
// within those, for the bytes of the items that the rule loops over.
func (e *expression) worstCost(this schemaValue, uses uint64) uint64 {
	var worst uint64

	for valueBytes := uint64(maxPayloadBytes); valueBytes >= minValueBytes; valueBytes /= 2 {
		for itemBytes := valueBytes; itemBytes >= minValueBytes; itemBytes /= 2 {
			estimate, err := e.env.EstimateCost(e.checked, estimator{rule: e, this: this, valueBytes: valueBytes, itemBytes: itemBytes})
			if err != nil {
				return math.MaxUint64
			}

			worst = max(worst, cost.SafeMultiply(max(estimate.Max, 1), min(uses, maxPayloadBytes/valueBytes)))
		}

		if maxPayloadBytes/valueBytes >= uses {
			break
		}
	}

	return worst
}

// estimator gives cel-go the sizes and costs that it cannot know, for one way to fill a payload: the value takes
// valueBytes of JSON, and each of its items itemBytes.
type estimator struct {
	rule                  *expression
	this                  schemaValue
	valueBytes, itemBytes uint64
}

// EstimateSize follows a path such as this.zones.@items.name through the schema.
func (e estimator) EstimateSize(node cost.AstNode) *cost.SizeEstimate {
	path := node.Path()
	if len(path) == 0 || path[0] != "this" || hasFixedSize(node.Type()) {
		return nil
	}

	// Only the outermost collection divides its bytes among its items, and only if each item is visited once.
	value, valueBytes, shares := e.this, e.valueBytes, !e.rule.revisits

	for _, step := range path[1:] {
		if value.collection != nil && shares {
			shares = false

			// A map's value that is named, as in this.labels.site, may take all the bytes.
			if strings.HasPrefix(step, "@") {
				valueBytes = e.itemBytes
			}
		}

		if value = value.child(step); value.unknown {
			return nil
		}
	}

	size := value.size(valueBytes)
	if value.collection != nil && shares {
		size = min(size, valueBytes/e.itemBytes)
	}

	return &cost.SizeEstimate{Max: size}
}

// EstimateCallCost covers the functions that cel-go does not know, or misjudges by far.
func (e estimator) EstimateCallCost(function, overload string, target *cost.AstNode, args []cost.AstNode) *cost.CallEstimate {
	if target != nil {
		args = append([]cost.AstNode{*target}, args...)
	}

	size := func(i int) uint64 { return cost.EstimateSize(e, args[i]).Max }

	switch function {
	case overloads.Matches:
		return linearCost(cost.SafeMultiply(cost.SafeAdd(size(0), 1), e.rule.patterns[args[1].Expr().ID()]), 1)
	case overloads.StartsWith, overloads.EndsWith:
		return linearCost(min(size(0), size(1)), 1)
	case overloads.Contains, "isEmail", "isHostname", "isHostAndPort", "isIp", "isIpPrefix", "isUri", "isUriRef":
		return linearCost(size(0), 1)
	case "unique":
		return linearCost(cost.SafeMultiply(size(0), 10), 1)
	case overloads.TypeConvertString:
		if overload == overloads.StringToString || overload == overloads.BytesToString {
			return linearCost(size(0), size(0))
		}

		return linearCost(numberCharacters, numberCharacters)
	case "format":
		item := uint64(math.MaxUint64)
		if known := cost.EstimateSize(e, args[1]).Elem; known != nil {
			item = cost.SafeAdd(known.Max, formattedCharacters)
		}

		result := cost.SafeAdd(size(0), cost.SafeMultiply(size(1), item))

		return linearCost(result, result)
	default:
		return nil
	}
}

// linearCost is the cost of one pass over some characters, at cel-go's rate of ten to a unit.
func linearCost(characters, resultSize uint64) *cost.CallEstimate {
	return cost.NewCallEstimate(cost.Estimate{Max: 1 + characters/10}, &cost.SizeEstimate{Max: resultSize})
}
