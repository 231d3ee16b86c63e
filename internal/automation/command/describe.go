package command

import (
	"slices"
	"strings"

	"buf.build/gen/go/bufbuild/protovalidate/protocolbuffers/go/buf/validate"
	"buf.build/go/protovalidate"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
)

// maxDescriptionBytes matters when a long comment or enum is repeated at each of its uses.
const maxDescriptionBytes = 256 << 10

func describeFields(message protoreflect.MessageDescriptor, validator protovalidate.Validator) ([]*automationv1.PayloadField, error) {
	var (
		fields []*automationv1.PayloadField
		size   int
	)

	for _, field := range fieldsOf(message) {
		described, err := describeField(field, validator)
		if err != nil {
			return nil, err
		}

		if size += proto.Size(described); size > maxDescriptionBytes {
			return nil, errorAt(message, "takes more than 256 KiB to describe; shorten its comments or enums")
		}

		fields = append(fields, described)
	}

	return fields, nil
}

func describeField(field protoreflect.FieldDescriptor, validator protovalidate.Validator) (*automationv1.PayloadField, error) {
	rules := fieldRules(field)
	described := describeValue(element(field), elementRules(field))

	if nested := element(field).Message(); nested != nil {
		var err error
		if described.Fields, err = describeFields(nested, validator); err != nil {
			return nil, err
		}
	}

	if field.IsMap() {
		described = &automationv1.PayloadField{
			Name:   string(field.Name()),
			Kind:   automationv1.PayloadFieldKind_PAYLOAD_FIELD_KIND_MAP,
			Fields: []*automationv1.PayloadField{described},
		}
	}

	described.Description = comment(field)
	described.Repeated = field.IsList()
	described.MinItems = countRule(rules, "min_items", "min_pairs")
	described.MaxItems = countRule(rules, "max_items", "max_pairs")
	// Asking the validator also finds the fields whose zero breaks a rule.
	described.Required = validateEmpty(field.ContainingMessage(), field, validator) != nil

	return described, nil
}

func describeValue(field protoreflect.FieldDescriptor, rules *validate.FieldRules) *automationv1.PayloadField {
	described := &automationv1.PayloadField{Name: string(field.Name()), Kind: kindOf(field)}

	switch described.GetKind() {
	case automationv1.PayloadFieldKind_PAYLOAD_FIELD_KIND_INTEGER, automationv1.PayloadFieldKind_PAYLOAD_FIELD_KIND_NUMBER:
		describeRange(described, field, rules)
	case automationv1.PayloadFieldKind_PAYLOAD_FIELD_KIND_STRING:
		described.MinLength = countRule(rules, "len", "min_len")
		described.MaxLength = countRule(rules, "len", "max_len")
		described.Pattern = rules.GetString().GetPattern()
		described.Choices = rules.GetString().GetIn()

		if rules.GetString().HasConst() {
			described.Choices = []string{rules.GetString().GetConst()}
		}
	case automationv1.PayloadFieldKind_PAYLOAD_FIELD_KIND_ENUM:
		described.Choices = enumChoices(field, rules.GetEnum())
	default:
	}

	return described
}

func describeRange(described *automationv1.PayloadField, field protoreflect.FieldDescriptor, rules *validate.FieldRules) {
	described.Minimum, described.ExclusiveMinimum = numericRule(rules, "const", "gte", "gt"), numericRule(rules, "gt") != nil
	described.Maximum, described.ExclusiveMaximum = numericRule(rules, "const", "lte", "lt"), numericRule(rules, "lt") != nil

	// Reversed bounds mean "outside this range", which a form cannot say.
	if described.Minimum != nil && described.Maximum != nil && described.GetMinimum() > described.GetMaximum() {
		described.Minimum, described.ExclusiveMinimum = nil, false
		described.Maximum, described.ExclusiveMaximum = nil, false
	}

	switch field.Default().Interface().(type) {
	case uint32, uint64:
		described.Minimum = new(described.GetMinimum())
	}
}

func enumChoices(field protoreflect.FieldDescriptor, rules *validate.EnumRules) []string {
	return names(slices.DeleteFunc(enumValues(field), func(value protoreflect.EnumValueDescriptor) bool {
		number := int32(value.Number())

		return slices.Contains(rules.GetNotIn(), number) ||
			len(rules.GetIn()) > 0 && !slices.Contains(rules.GetIn(), number) ||
			rules.HasConst() && rules.GetConst() != number
	}))
}

func kindOf(field protoreflect.FieldDescriptor) automationv1.PayloadFieldKind {
	switch field.Kind() {
	case protoreflect.BoolKind:
		return automationv1.PayloadFieldKind_PAYLOAD_FIELD_KIND_BOOLEAN
	case protoreflect.FloatKind, protoreflect.DoubleKind:
		return automationv1.PayloadFieldKind_PAYLOAD_FIELD_KIND_NUMBER
	case protoreflect.StringKind:
		return automationv1.PayloadFieldKind_PAYLOAD_FIELD_KIND_STRING
	case protoreflect.BytesKind:
		return automationv1.PayloadFieldKind_PAYLOAD_FIELD_KIND_BYTES
	case protoreflect.EnumKind:
		return automationv1.PayloadFieldKind_PAYLOAD_FIELD_KIND_ENUM
	case protoreflect.MessageKind:
		return automationv1.PayloadFieldKind_PAYLOAD_FIELD_KIND_OBJECT
	default:
		return automationv1.PayloadFieldKind_PAYLOAD_FIELD_KIND_INTEGER
	}
}

func comment(declaration protoreflect.Descriptor) string {
	text := declaration.ParentFile().SourceLocations().ByDescriptor(declaration).LeadingComments

	return strings.Join(strings.Fields(text), " ")
}
