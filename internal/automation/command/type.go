// Package command holds the schemas of command payloads. A schema is a protobuf message with protovalidate rules.
//
// Whatever can be wrong with a schema is found when it is compiled. So checking a payload takes bounded time, and
// fails only with a refusal that is meant for the caller.
package command

import (
	"regexp"
	"slices"
	"time"

	"buf.build/go/protovalidate"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/known/durationpb"

	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	commandv1 "github.com/dakik-dev/dakik/gen/dakik/command/v1"
)

const (
	longestLateness = 366 * 24 * time.Hour
	typeNameRule    = "capitals, digits and _, starting with a letter, at most 32 characters"
)

var typeName = regexp.MustCompile(`^[A-Z][A-Z0-9_]{0,31}$`)

// Type is a kind of command. It never changes, and is safe for concurrent use.
type Type struct {
	Name string
	// MaxLateness is the limit of jobs that set none. Zero means no limit.
	MaxLateness time.Duration
	// Safe says that holds let the command through.
	Safe bool
	// Superseded names the types whose older commands this one may end.
	Superseded []string

	message     protoreflect.MessageDescriptor
	validator   protovalidate.Validator
	description *automationv1.CommandType
}

// Describe returns a fresh description of the type, complete but for updated_at.
func (t *Type) Describe() *automationv1.CommandType {
	return proto.CloneOf(t.description)
}

func newType(message protoreflect.MessageDescriptor, source string) (*Type, error) {
	options := typeOptions(message)
	if err := checkOptions(message, options); err != nil {
		return nil, err
	}

	if err := checkShape(message); err != nil {
		return nil, err
	}

	// The cost comes first, because making a validator and describing the fields both run the rules.
	if err := checkCost(message); err != nil {
		return nil, err
	}

	validator, err := newValidator(message)
	if err != nil {
		return nil, err
	}

	fields, err := describeFields(message, validator)
	if err != nil {
		return nil, err
	}

	description := &automationv1.CommandType{
		Name:        options.GetName(),
		Description: comment(message),
		Fields:      fields,
		Supersedes:  options.GetSupersedes(),
		MatchField:  options.GetMatchField(),
		Safe:        options.GetSafe(),
		Source:      source,
	}

	lateness := options.GetMaxLateness().AsDuration()
	if lateness > 0 {
		description.MaxLateness = durationpb.New(lateness)
	}

	return &Type{
		Name:        options.GetName(),
		MaxLateness: lateness,
		Safe:        options.GetSafe(),
		Superseded:  options.GetSupersedes(),
		message:     message,
		validator:   validator,
		description: description,
	}, nil
}

// typeOptions returns nil for a message that is not a command type.
func typeOptions(message protoreflect.MessageDescriptor) *commandv1.CommandTypeOptions {
	options, _ := proto.GetExtension(message.Options(), commandv1.E_CommandType).(*commandv1.CommandTypeOptions)

	return options
}

func checkOptions(message protoreflect.MessageDescriptor, options *commandv1.CommandTypeOptions) error {
	if !typeName.MatchString(options.GetName()) {
		return refuseAt(message, "name %q must be %s", options.GetName(), typeNameRule)
	}

	if lateness := options.GetMaxLateness(); lateness != nil {
		if !lateness.IsValid() || lateness.AsDuration() < 0 || lateness.AsDuration() > longestLateness {
			return refuseAt(message, "max_lateness must be between 0 and 366 days")
		}
	}

	for i, name := range options.GetSupersedes() {
		if !typeName.MatchString(name) {
			return refuseAt(message, "%q in supersedes must be %s", name, typeNameRule)
		}

		if slices.Contains(options.GetSupersedes()[:i], name) {
			return refuseAt(message, "supersedes lists %s twice", name)
		}
	}

	if name := options.GetMatchField(); name != "" && singularScalar(message, name) == nil {
		return refuseAt(message, "match_field %q must name a field of this message that is not a list, map or message", name)
	}

	return nil
}
