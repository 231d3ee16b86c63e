package command

import (
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"google.golang.org/protobuf/reflect/protoreflect"

	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	commandv1 "github.com/dakik-dev/dakik/gen/dakik/command/v1"
	"github.com/dakik-dev/dakik/internal/api/convert"
)

// maxDuration is where a duration stops being one that a clock could count, and so stands for no end.
const maxDuration = 100 * 366 * 24 * time.Hour

// Duration is how long the activity that the payload starts lasts, or zero if it lasts until it is stopped.
func (t *Type) Duration(payload json.RawMessage) time.Duration {
	seconds, _ := t.matchValue(payload, t.Activity.GetDurationField()).(float64)
	if seconds <= 0 || seconds > maxDuration.Seconds() {
		return 0
	}

	return time.Duration(seconds) * time.Second
}

// SameActivity reports whether two commands of this type switch on the same thing.
func (t *Type) SameActivity(payload, other json.RawMessage) bool {
	return t.matches(payload, t, other)
}

// EndedBy reports whether a command ends the activity that the payload starts.
func (t *Type) EndedBy(payload json.RawMessage, stop *Type, stopPayload json.RawMessage) bool {
	return stop != nil && stop.Name == t.Activity.GetEndedBy() && t.matches(payload, stop, stopPayload)
}

// StopPayload returns the arguments of the command that ends the activity that the payload starts.
func (t *Type) StopPayload(payload json.RawMessage) json.RawMessage {
	values := map[string]any{}
	if name := t.description.GetMatchField(); name != "" {
		values[name] = t.matchValue(payload, name)
	}

	return json.RawMessage(convert.JSONText(values))
}

// CheckStop returns an error unless an emergency stop could end the type's activity with stop, which may be nil.
func (t *Type) CheckStop(stop *Type) error {
	name, match := t.Activity.GetEndedBy(), t.description.GetMatchField()

	switch {
	case stop == nil:
		return fmt.Errorf("%s is ended by %s, which is not a command type; put that one first", t.Name, name)
	case !stop.Safe:
		return fmt.Errorf("%s is ended by %s, which must therefore be safe", t.Name, name)
	case match != "" && !sameKind(singularScalar(t.message, match), singularScalar(stop.message, match)):
		return fmt.Errorf("%s is ended by %s, which must therefore have a field %s of the same kind", t.Name, name, match)
	}

	for _, field := range stop.description.GetFields() {
		if field.GetRequired() && field.GetName() != match {
			return fmt.Errorf("%s is ended by %s, which requires %s; an emergency stop would not know what to send", t.Name, name, field.GetName())
		}
	}

	return nil
}

func sameKind(a, b protoreflect.FieldDescriptor) bool {
	return a != nil && b != nil && kindOf(a) == kindOf(b)
}

func checkActivityOptions(message protoreflect.MessageDescriptor, options *commandv1.CommandTypeOptions) error {
	activity := options.GetActivity()
	if activity == nil {
		return nil
	}

	if options.GetSafe() {
		return errorAt(message, "a safe type cannot have an activity, since holds would let it switch things on")
	}

	for _, name := range slices.Concat([]string{activity.GetEndedBy()}, activity.GetEndsAfter()) {
		if !typeName.MatchString(name) {
			return errorAt(message, "%q in the activity's ended_by or ends_after must be %s", name, typeNameRule)
		}
	}

	if name := activity.GetDurationField(); name != "" {
		if field := singularScalar(message, name); field == nil || kindOf(field) != automationv1.PayloadFieldKind_PAYLOAD_FIELD_KIND_INTEGER {
			return errorAt(message, "duration_field %q must name a whole-number field of this message", name)
		}
	}

	return nil
}
