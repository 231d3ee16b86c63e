package command

import (
	"encoding/json"
	"reflect"
	"slices"

	"google.golang.org/protobuf/reflect/protoreflect"

	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
)

// Supersedes reports whether this type's options list the other type, and the two payloads agree on match_field, if
// there is one. A type that lacks that field matches nothing. Which runs are compared is for automation/run to decide.
func (t *Type) Supersedes(payload json.RawMessage, older *Type, olderPayload json.RawMessage) bool {
	return older != nil && slices.Contains(t.Superseded, older.Name) && t.matches(payload, older, olderPayload)
}

// matches reports whether two payloads agree on this type's match_field, if it has one.
func (t *Type) matches(payload json.RawMessage, other *Type, otherPayload json.RawMessage) bool {
	name := t.description.GetMatchField()
	if name == "" {
		return true
	}

	value := t.matchValue(payload, name)

	return value != nil && reflect.DeepEqual(value, other.matchValue(otherPayload, name))
}

// matchValue returns the field's value or default as encoding/json reads it, or nil if there is none. Comparing
// the text would not do, because jsonb writes numbers and escapes in its own way.
func (t *Type) matchValue(payload json.RawMessage, name string) any {
	values, err := t.payloads.decode(payload)
	if err != nil {
		return nil
	}

	if value := values[name]; value != nil {
		return value
	}

	field := singularScalar(t.message, name)
	if field == nil {
		return nil
	}

	switch kindOf(field) {
	case automationv1.PayloadFieldKind_PAYLOAD_FIELD_KIND_BOOLEAN:
		return false
	case automationv1.PayloadFieldKind_PAYLOAD_FIELD_KIND_STRING, automationv1.PayloadFieldKind_PAYLOAD_FIELD_KIND_BYTES:
		return ""
	case automationv1.PayloadFieldKind_PAYLOAD_FIELD_KIND_ENUM:
		return string(field.Enum().Values().Get(0).Name())
	default:
		return 0.0
	}
}

// singularScalar returns nil unless the message has such a field of that name.
func singularScalar(message protoreflect.MessageDescriptor, name string) protoreflect.FieldDescriptor {
	field := message.Fields().ByName(protoreflect.Name(name))
	if field == nil || field.IsList() || field.Message() != nil {
		return nil
	}

	return field
}
