package command

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/bufbuild/protocompile"
	"github.com/bufbuild/protocompile/protoutil"
	"github.com/bufbuild/protocompile/reporter"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protodesc"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"
	"google.golang.org/protobuf/types/descriptorpb"

	apiv1 "github.com/dakik-dev/dakik/gen/dakik/api/v1"
	"github.com/dakik-dev/dakik/internal/fault"
)

const (
	maxSourceBytes = 64 << 10
	sourcePath     = "source.proto"
)

// allowedImports lists the two files that a schema needs, and then the files that those import.
var allowedImports = []string{
	"buf/validate/validate.proto",
	"dakik/command/v1/options.proto",
	"google/protobuf/descriptor.proto",
	"google/protobuf/duration.proto",
	"google/protobuf/field_mask.proto",
	"google/protobuf/timestamp.proto",
}

// Compile makes a type from the text of one .proto file. It fails with a refusal, or with the context's error.
func Compile(ctx context.Context, source string) (*Type, error) {
	if len(source) > maxSourceBytes {
		return nil, refuseSource("must be at most 64 KiB")
	}

	if !isText(source) {
		return nil, refuseSource(textRule)
	}

	file, err := compileFile(ctx, source)
	if err != nil {
		return nil, err
	}

	messages := typeMessages(file.Messages())
	if len(messages) == 0 {
		return nil, refuseSource("one message must have the option (dakik.command.v1.command_type)")
	}

	if len(messages) > 1 {
		return nil, refuseAt(messages[1], "only one message may have the option (dakik.command.v1.command_type)")
	}

	if name := typeOptions(messages[0]).GetName(); BuiltIn()[name] != nil {
		return nil, refuseAt(messages[0], "%s is built in and cannot be changed; choose another name", name)
	}

	return newType(messages[0], source)
}

func compileFile(ctx context.Context, source string) (protoreflect.FileDescriptor, error) {
	compiler := protocompile.Compiler{Resolver: resolver(source), SourceInfoMode: protocompile.SourceInfoStandard}

	files, err := compiler.Compile(ctx, sourcePath)
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}

	if located, ok := errors.AsType[reporter.ErrorWithPos](err); ok {
		position := located.GetPosition()

		return nil, refuseSource("line %d, column %d: %v", position.Line, position.Col, located.Unwrap())
	}

	if err != nil {
		return nil, refuseSource("%v", err)
	}

	file, err := relink(files[0])
	if err != nil {
		return nil, refuseSource("%v", err)
	}

	return file, nil
}

// resolver serves the source, and its imports from this binary. It never reads a file.
func resolver(source string) protocompile.ResolverFunc {
	return func(path string) (protocompile.SearchResult, error) {
		if path == sourcePath {
			return protocompile.SearchResult{Source: strings.NewReader(source)}, nil
		}

		if !slices.Contains(allowedImports, path) {
			return protocompile.SearchResult{},
				fmt.Errorf("cannot import %q; a schema stands alone, with %s and %s", path, allowedImports[0], allowedImports[1])
		}

		file, err := protoregistry.GlobalFiles.FindFileByPath(path)

		return protocompile.SearchResult{Desc: file}, err
	}
}

// relink passes a file through its wire form, which turns the compiler's dynamic options into generated types.
func relink(file protoreflect.FileDescriptor) (protoreflect.FileDescriptor, error) {
	wire, err := proto.Marshal(protoutil.ProtoFromFileDescriptor(file))
	if err != nil {
		return nil, err
	}

	var decoded descriptorpb.FileDescriptorProto
	if err := proto.Unmarshal(wire, &decoded); err != nil {
		return nil, err
	}

	return protodesc.NewFile(&decoded, protoregistry.GlobalFiles)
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

func refuseSource(format string, args ...any) error {
	return fault.Field(apiv1.ErrorReason_ERROR_REASON_INVALID_SCHEMA, "source", format, args...)
}

// refuseAt blames one declaration of the source.
func refuseAt(declaration protoreflect.Descriptor, format string, args ...any) error {
	location := declaration.ParentFile().SourceLocations().ByDescriptor(declaration)

	return refuseSource("line %d, column %d: %s: %s",
		location.StartLine+1, location.StartColumn+1, declaration.Name(), fmt.Sprintf(format, args...))
}
