package command

import (
	"time"

	"buf.build/go/protovalidate"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/known/durationpb"

	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	commandv1 "github.com/dakik-dev/dakik/gen/dakik/command/v1"
)

// Type is a kind of command. It never changes, and is safe for concurrent use.
type Type struct {
	Name string
	// MaxLateness is the limit of jobs that set none. Zero means no limit.
	MaxLateness time.Duration
	// Safe says that holds let the command through.
	Safe bool
	// Superseded names the types whose older commands this one may end.
	Superseded []string
	// Activity is nil unless the command switches something on.
	Activity *commandv1.ActivityOptions

	message     protoreflect.MessageDescriptor
	validator   protovalidate.Validator
	description *automationv1.CommandType
	payloads    payloadCache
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
		Activity:    options.GetActivity(),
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
		Activity:    options.GetActivity(),
		message:     message,
		validator:   validator,
		description: description,
	}, nil
}
