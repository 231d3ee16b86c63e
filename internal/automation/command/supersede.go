package command

import (
	"encoding/json"
	"fmt"
	"reflect"
	"slices"

	"google.golang.org/protobuf/reflect/protoreflect"

	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
)

// Supersedes reports whether a command of this type ends an older one that waits for the same device. Which of the
// two is older is for the caller to know. A type that lacks the match field matches nothing.
func (t *Type) Supersedes(payload json.RawMessage, older *Type, olderPayload json.RawMessage) bool {
	if older == nil || !slices.Contains(t.description.GetSupersedes(), older.Name) {
		return false
	}

	name := t.description.GetMatchField()
	if name == "" {
		return true
	}

	value := t.matchValue(payload, name)

	return value != nil && reflect.DeepEqual(value, older.matchValue(olderPayload, name))
}

// FutileSupersessions explains each superseded type that this one can never match. They are not refused, since two types
// that supersede each other are added one at a time.
func (t *Type) FutileSupersessions(known map[string]*Type) (warnings []string) {
	field := t.description.GetMatchField()

	for _, name := range t.Superseded {
		switch older := known[name]; {
		case name == t.Name:
		case older == nil:
			warnings = append(warnings, fmt.Sprintf("supersedes names %s, which is not a command type", name))
		case field != "" && singularScalar(older.message, field) == nil:
			warnings = append(warnings, fmt.Sprintf("%s has no field %s to match, so it is never superseded", name, field))
		}
	}

	return warnings
}

// matchValue returns the field's value or default as encoding/json reads it, or nil if there is none. Comparing
// the text would not do, because jsonb spells numbers and escapes in its own way.
func (t *Type) matchValue(payload json.RawMessage, name string) any {
	var values map[string]any
	if err := json.Unmarshal(payload, &values); err != nil {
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
