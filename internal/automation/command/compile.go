package command

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"

	apiv1 "github.com/dakik-dev/dakik/gen/dakik/api/v1"
	"github.com/dakik-dev/dakik/internal/api/apierror"
)

const maxSourceBytes = 64 << 10

// Compile makes a type from the text of one .proto file. Its error has ERROR_REASON_INVALID_SCHEMA, or is that of ctx.
func Compile(ctx context.Context, source string) (*Type, error) {
	if len(source) > maxSourceBytes {
		return nil, sourceError("must be at most 64 KiB")
	}

	if !isText(source) {
		return nil, sourceError(textRule)
	}

	file, err := compileFile(ctx, source)
	if err != nil {
		return nil, err
	}

	messages := typeMessages(file.Messages())
	if len(messages) == 0 {
		return nil, sourceError("one message must have the option (dakik.command.v1.command_type)")
	}

	if len(messages) > 1 {
		return nil, errorAt(messages[1], "only one message may have the option (dakik.command.v1.command_type)")
	}

	if name := typeOptions(messages[0]).GetName(); BuiltIn()[name] != nil {
		return nil, errorAt(messages[0], "%s is built in and cannot be changed; choose another name", name)
	}

	// CEL would take the message of that name in this binary for the one in the source.
	for _, message := range allMessages(file.Messages()) {
		if _, err := protoregistry.GlobalFiles.FindDescriptorByName(message.FullName()); err == nil {
			return nil, errorAt(message, "the name %s is taken; rename the message or the package", message.FullName())
		}
	}

	return newType(messages[0], source)
}

// typeMessages returns the messages, at any depth, that have the command type option.
func typeMessages(messages protoreflect.MessageDescriptors) []protoreflect.MessageDescriptor {
	return slices.DeleteFunc(allMessages(messages), func(message protoreflect.MessageDescriptor) bool {
		return typeOptions(message) == nil
	})
}

func allMessages(messages protoreflect.MessageDescriptors) []protoreflect.MessageDescriptor {
	var all []protoreflect.MessageDescriptor
	for i := range messages.Len() {
		all = append(all, messages.Get(i))
		all = append(all, allMessages(messages.Get(i).Messages())...)
	}

	return all
}

const textRule = "must be UTF-8 text without U+0000"

// isText reports whether PostgreSQL can store the string.
func isText(text string) bool {
	return utf8.ValidString(text) && !strings.ContainsRune(text, 0)
}

func sourceError(format string, args ...any) error {
	return apierror.Field(apiv1.ErrorReason_ERROR_REASON_INVALID_SCHEMA, "source", format, args...)
}

// errorAt is a sourceError with the position of a declaration.
func errorAt(declaration protoreflect.Descriptor, format string, args ...any) error {
	location := declaration.ParentFile().SourceLocations().ByDescriptor(declaration)

	return sourceError("line %d, column %d: %s: %s",
		location.StartLine+1, location.StartColumn+1, declaration.Name(), fmt.Sprintf(format, args...))
}
