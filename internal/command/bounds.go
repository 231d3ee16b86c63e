package command

import (
	"math"
	"strconv"

	"buf.build/gen/go/bufbuild/protovalidate/protocolbuffers/go/buf/validate"
	"google.golang.org/protobuf/reflect/protoreflect"
)

// enforced returns nil for rules that are switched off.
func enforced(rules *validate.FieldRules) *validate.FieldRules {
	if rules.GetIgnore() == validate.Ignore_IGNORE_ALWAYS {
		return nil
	}

	return rules
}

// elementRules returns the rules in force for a field's single value, its items or its map values.
func elementRules(field protoreflect.FieldDescriptor) *validate.FieldRules {
	rules := enforced(fieldRules(field))

	switch {
	case field.IsList():
		return enforced(rules.GetRepeated().GetItems())
	case field.IsMap():
		return enforced(rules.GetMap().GetValues())
	default:
		return rules
	}
}

// bound returns the first of the named numeric rules that is set and finite. Each type has its own message of
// rules, but they use the same names.
func bound(rules *validate.FieldRules, candidates ...protoreflect.Name) *float64 {
	all := rules.ProtoReflect()

	chosen := all.WhichOneof(all.Descriptor().Oneofs().ByName("type"))
	if chosen == nil {
		return nil
	}

	typed := all.Get(chosen).Message()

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

// count is bound for lengths and numbers of items.
func count(rules *validate.FieldRules, candidates ...protoreflect.Name) *uint32 {
	number := bound(rules, candidates...)
	if number == nil {
		return nil
	}

	return new(uint32(min(*number, math.MaxUint32)))
}
