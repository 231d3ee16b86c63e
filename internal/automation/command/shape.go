package command

import (
	"regexp"
	"slices"

	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/dakik-dev/dakik/internal/api/storable"
)

const (
	// maxFields counts a message's fields each time that the message is used, as a form would show them.
	maxFields = 500
	// maxEnumName keeps a payload from swelling when its enum numbers become names.
	maxEnumName = 100
)

var fieldName = regexp.MustCompile(`^[a-z][a-z0-9_]{0,63}$`)

// checkShape rejects what a form cannot draw. What passes is a small tree, so later steps need no limits of their own.
func checkShape(root protoreflect.MessageDescriptor) error {
	file := root.ParentFile()
	if file.Syntax() != protoreflect.Proto3 {
		return sourceError(`must begin with syntax = "proto3";`)
	}

	scopes := []protoreflect.ExtensionDescriptors{file.Extensions()}
	for _, message := range allMessages(file.Messages()) {
		scopes = append(scopes, message.Extensions())
	}

	for _, extensions := range scopes {
		if extensions.Len() > 0 {
			return errorAt(extensions.Get(0), "extensions and predefined rules are not supported; put the rule on its field")
		}
	}

	return new(shapeChecker).checkMessage([]protoreflect.MessageDescriptor{root}, 1)
}

// shapeChecker counts the fields met so far.
type shapeChecker struct {
	fields int
}

// checkMessage checks the last of a chain of messages, each of which contains the next. Depth is its nesting in JSON.
func (s *shapeChecker) checkMessage(chain []protoreflect.MessageDescriptor, depth int) error {
	for _, field := range fieldsOf(chain[len(chain)-1]) {
		if s.fields++; s.fields > maxFields {
			return errorAt(chain[0], "has more than %d fields, counting those of a message at each use", maxFields)
		}

		if err := s.checkField(field, chain, depth); err != nil {
			return err
		}
	}

	return nil
}

func (s *shapeChecker) checkField(field protoreflect.FieldDescriptor, chain []protoreflect.MessageDescriptor, depth int) error {
	if !fieldName.MatchString(string(field.Name())) {
		return errorAt(field, "a field's name must be snake_case, at most 64 characters")
	}

	if field.IsList() || field.IsMap() {
		depth++
	}

	message := element(field).Message()
	if message != nil {
		depth++
	}

	switch {
	case depth > storable.MaxNesting:
		return errorAt(field, "is nested more than %d levels deep", storable.MaxNesting)
	case slices.ContainsFunc(enumValues(element(field)), func(value protoreflect.EnumValueDescriptor) bool {
		return len(value.Name()) > maxEnumName
	}):
		return errorAt(field, "the names of an enum's values must be at most %d characters", maxEnumName)
	case message == nil:
		return nil
	case message.ParentFile() != field.ParentFile():
		return errorAt(field, "%s is not supported; use a number, a string or a message of this file", message.FullName())
	case slices.Contains(chain, message):
		return errorAt(field, "%s contains itself; recursive messages are not supported", message.Name())
	default:
		return s.checkMessage(append(chain, message), depth)
	}
}

func fieldsOf(message protoreflect.MessageDescriptor) []protoreflect.FieldDescriptor {
	fields := make([]protoreflect.FieldDescriptor, message.Fields().Len())
	for i := range fields {
		fields[i] = message.Fields().Get(i)
	}

	return fields
}

// enumValues returns nothing for a field of another kind.
func enumValues(field protoreflect.FieldDescriptor) []protoreflect.EnumValueDescriptor {
	if field.Enum() == nil {
		return nil
	}

	values := make([]protoreflect.EnumValueDescriptor, field.Enum().Values().Len())
	for i := range values {
		values[i] = field.Enum().Values().Get(i)
	}

	return values
}

// element returns the field that tells the type of a field's single value, its items or its map values.
func element(field protoreflect.FieldDescriptor) protoreflect.FieldDescriptor {
	if field.IsMap() {
		return field.MapValue()
	}

	return field
}

func names[D protoreflect.Descriptor](declarations []D) []string {
	all := make([]string, len(declarations))
	for i, declaration := range declarations {
		all[i] = string(declaration.Name())
	}

	return all
}
