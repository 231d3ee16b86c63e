package command

import (
	"fmt"
	"regexp"
	"slices"
	"time"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	commandv1 "github.com/dakik-dev/dakik/gen/dakik/command/v1"
)

const (
	maxLatenessLimit = 366 * 24 * time.Hour
	typeNameRule     = "capitals, digits and _, starting with a letter, at most 32 characters"
)

var typeName = regexp.MustCompile(`^[A-Z][A-Z0-9_]{0,31}$`)

// typeOptions returns nil for a message that is not a command type.
func typeOptions(message protoreflect.MessageDescriptor) *commandv1.CommandTypeOptions {
	options, _ := proto.GetExtension(message.Options(), commandv1.E_CommandType).(*commandv1.CommandTypeOptions)

	return options
}

func checkOptions(message protoreflect.MessageDescriptor, options *commandv1.CommandTypeOptions) error {
	if !typeName.MatchString(options.GetName()) {
		return errorAt(message, "name %q must be %s", options.GetName(), typeNameRule)
	}

	if lateness := options.GetMaxLateness(); lateness != nil {
		if !lateness.IsValid() || lateness.AsDuration() < 0 || lateness.AsDuration() > maxLatenessLimit {
			return errorAt(message, "max_lateness must be between 0 and 366 days")
		}
	}

	for i, name := range options.GetSupersedes() {
		if !typeName.MatchString(name) {
			return errorAt(message, "%q in supersedes must be %s", name, typeNameRule)
		}

		if slices.Contains(options.GetSupersedes()[:i], name) {
			return errorAt(message, "supersedes lists %s twice", name)
		}
	}

	if name := options.GetMatchField(); name != "" && singularScalar(message, name) == nil {
		return errorAt(message, "match_field %q must name a field of this message that is not a list, map or message", name)
	}

	return checkActivityOptions(message, options)
}

// SupersedesWarnings warns of each superseded type that this one can never match. They are not errors, since two types
// that supersede each other are added one at a time.
func (t *Type) SupersedesWarnings(known map[string]*Type) (warnings []string) {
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
