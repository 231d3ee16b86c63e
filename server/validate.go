package server

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"buf.build/go/protovalidate"
	"connectrpc.com/connect/v2"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protopath"
	"google.golang.org/protobuf/reflect/protorange"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/known/durationpb"
	"google.golang.org/protobuf/types/known/structpb"
	"google.golang.org/protobuf/types/known/timestamppb"

	apiv1 "github.com/dakik-dev/dakik/gen/dakik/api/v1"
	"github.com/dakik-dev/dakik/internal/fault"
	"github.com/dakik-dev/dakik/internal/table"
)

const maxNesting = 32

// validateRequests checks every request against its protovalidate rules, and against those that hold for all fields.
func validateRequests(next connect.ServerFunc) connect.ServerFunc {
	return func(ctx context.Context, spec connect.Spec, stream connect.ServerStream) error {
		return next(ctx, spec, validatedStream{stream, spec})
	}
}

type validatedStream struct {
	connect.ServerStream

	spec connect.Spec
}

func (s validatedStream) Receive(message any) error {
	if err := s.ServerStream.Receive(message); err != nil {
		return explainUndecodable(s.spec, err)
	}

	request := message.(proto.Message)

	// Failing fast keeps the cost of a request with a million faults to that of one.
	if err := protovalidate.Validate(request, protovalidate.WithFailFast()); err != nil {
		return fault.FromValidation(apiv1.ErrorReason_ERROR_REASON_INVALID_FIELD, err)
	}

	return protorange.Range(request.ProtoReflect(), checkValue)
}

func explainUndecodable(spec connect.Spec, err error) error {
	if explained, ok := errors.AsType[*fault.Error](err); ok {
		return explained
	}

	refusal, ok := errors.AsType[*connect.Error](err)

	switch {
	case ok && refusal.Code() == connect.CodeInvalidArgument:
		return fault.New(apiv1.ErrorReason_ERROR_REASON_MALFORMED_REQUEST, "%s", refusal.Message())
	case ok && refusal.Code() == connect.CodeResourceExhausted && takesUpload(spec):
		return fault.New(apiv1.ErrorReason_ERROR_REASON_REQUEST_TOO_LARGE, "the file is larger than %d MiB", table.MaxBytes>>20)
	case ok && refusal.Code() == connect.CodeResourceExhausted:
		return fault.New(apiv1.ErrorReason_ERROR_REASON_REQUEST_TOO_LARGE, "the request is larger than %d MiB", maxRequestBytes>>20)
	default:
		return err
	}
}

func checkValue(at protopath.Values) error {
	last := at.Index(-1)
	problem := ""

	switch value := last.Value.Interface().(type) {
	case string:
		if hasNUL(value) {
			problem = "holds U+0000, which cannot be stored"
		}
	case protoreflect.Message:
		problem = messageProblem(value.Interface(), at)
	}

	if last.Step.Kind() == protopath.MapIndexStep && hasNUL(last.Step.MapIndex().String()) {
		problem = "has a key that holds U+0000, which cannot be stored"
	}

	if problem == "" || slices.ContainsFunc(at.Path, isRelayed) {
		return nil
	}

	return fault.Invalid(fieldPath(at.Path), "%s", problem)
}

// messageProblem finds the values that the JSON decoder refuses and the binary one does not, and deep nesting.
func messageProblem(message proto.Message, at protopath.Values) string {
	switch value := message.(type) {
	case *timestamppb.Timestamp:
		if !value.IsValid() {
			return "is not a time in the years 1 to 9999"
		}
	case *durationpb.Duration:
		if !value.IsValid() {
			return "is not a valid duration"
		}
	case *structpb.Struct, *structpb.ListValue:
		if nesting(at) > maxNesting {
			return fmt.Sprintf("is nested more than %d levels deep", maxNesting)
		}
	}

	return ""
}

// nesting counts the JSON objects and arrays on the way to a value.
func nesting(at protopath.Values) (levels int) {
	for _, step := range at.Values {
		if message, ok := step.Interface().(protoreflect.Message); ok {
			switch message.Interface().(type) {
			case *structpb.Struct, *structpb.ListValue:
				levels++
			}
		}
	}

	return levels
}

// fieldPath spells a path as protovalidate does, and stops at a map or a Struct.
func fieldPath(path protopath.Path) string {
	var spelled strings.Builder

	for _, step := range path[1:] {
		if step.Kind() == protopath.MapIndexStep ||
			step.Kind() == protopath.FieldAccessStep && step.FieldDescriptor().ParentFile().Package() == "google.protobuf" {
			break
		}

		spelled.WriteString(step.String())
	}

	return strings.TrimPrefix(spelled.String(), ".")
}

func isRelayed(step protopath.Step) bool {
	return step.Kind() == protopath.FieldAccessStep &&
		proto.GetExtension(step.FieldDescriptor().Options(), apiv1.E_RelayedText).(bool)
}

func hasNUL(text string) bool {
	return strings.ContainsRune(text, 0)
}
