package command

import (
	"math"
	"strconv"

	"buf.build/gen/go/bufbuild/protovalidate/protocolbuffers/go/buf/validate"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	apiv1 "github.com/dakik-dev/dakik/gen/dakik/api/v1"
	"github.com/dakik-dev/dakik/internal/api/apierror"
)

func fieldRules(field protoreflect.FieldDescriptor) *validate.FieldRules {
	rules, _ := proto.GetExtension(field.Options(), validate.E_Field).(*validate.FieldRules)

	return rules
}

// elementRules returns the rules for a field's single value, its items or its map values.
func elementRules(field protoreflect.FieldDescriptor) *validate.FieldRules {
	switch {
	case field.IsList():
		return fieldRules(field).GetRepeated().GetItems()
	case field.IsMap():
		return fieldRules(field).GetMap().GetValues()
	default:
		return fieldRules(field)
	}
}

// sizeLimit returns the most items, pairs or characters that the rules allow, and the id of the rule that says so.
func sizeLimit(rules *validate.FieldRules) (uint64, string) {
	switch {
	case rules.GetRepeated().HasMaxItems():
		return rules.GetRepeated().GetMaxItems(), "repeated.max_items"
	case rules.GetMap().HasMaxPairs():
		return rules.GetMap().GetMaxPairs(), "map.max_pairs"
	case rules.GetString().HasMaxLen():
		return rules.GetString().GetMaxLen(), "string.max_len"
	default:
		return math.MaxUint64, ""
	}
}

// checkSize enforces sizeLimit while a payload is read. The estimate of a rule's cost counts on these limits, and
// protovalidate runs CEL before it looks at them.
func checkSize(rules *validate.FieldRules, size int, unit, path string) error {
	limit, rule := sizeLimit(rules)
	if uint64(size) <= limit {
		return nil
	}

	apiErr := apierror.Field(apiv1.ErrorReason_ERROR_REASON_INVALID_PAYLOAD, path, "must have at most %d %s", limit, unit)
	apiErr.Violations[0].Rule = rule

	return apiErr
}

// typedRules returns the rules for the field's type, or nil. Each type has its own message, but they use the same names.
func typedRules(rules *validate.FieldRules) protoreflect.Message {
	all := rules.ProtoReflect()

	chosen := all.WhichOneof(all.Descriptor().Oneofs().ByName("type"))
	if chosen == nil {
		return nil
	}

	return all.Get(chosen).Message()
}

// listedNumbers returns the choices of a whole-number field's rule "in".
func listedNumbers(rules *validate.FieldRules) (numbers []float64) {
	typed := typedRules(rules)
	if typed == nil {
		return nil
	}

	choices := typed.Get(typed.Descriptor().Fields().ByName("in")).List()
	for i := range choices.Len() {
		number, _ := strconv.ParseFloat(choices.Get(i).String(), 64)
		numbers = append(numbers, number)
	}

	return numbers
}

// numericRule returns the first of the named numeric rules that is set and finite.
func numericRule(rules *validate.FieldRules, candidates ...protoreflect.Name) *float64 {
	typed := typedRules(rules)
	if typed == nil {
		return nil
	}

	for _, name := range candidates {
		rule := typed.Descriptor().Fields().ByName(name)
		if rule == nil || !typed.Has(rule) {
			continue
		}

		// Going through text serves every numeric type, and keeps a float's 0.1 as 0.1.
		number, err := strconv.ParseFloat(typed.Get(rule).String(), 64)
		if err == nil && !math.IsNaN(number) && !math.IsInf(number, 0) {
			return &number
		}
	}

	return nil
}

// countRule is numericRule for lengths and numbers of items.
func countRule(rules *validate.FieldRules, candidates ...protoreflect.Name) *uint32 {
	number := numericRule(rules, candidates...)
	if number == nil {
		return nil
	}

	return new(uint32(min(*number, math.MaxUint32)))
}
