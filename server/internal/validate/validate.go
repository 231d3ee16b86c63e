// Package validate checks each request before a handler sees it: against its protovalidate rules, and against the rules
// for all fields. So no handler meets an unknown field, an invalid time or a value that PostgreSQL cannot store, except
// in a field with the option relayed_text.
package validate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"buf.build/go/protovalidate"
	"connectrpc.com/connect/v2"
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/known/durationpb"
	"google.golang.org/protobuf/types/known/structpb"
	"google.golang.org/protobuf/types/known/timestamppb"

	apiv1 "github.com/dakik-dev/dakik/gen/dakik/api/v1"
	"github.com/dakik-dev/dakik/internal/api/apierror"
	"github.com/dakik-dev/dakik/internal/api/storable"
	"github.com/dakik-dev/dakik/server/internal/limit"
)

// Requests is the interceptor.
func Requests(next connect.ServerFunc) connect.ServerFunc {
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
		return decodeError(s.spec, err)
	}

	request := message.(proto.Message)

	// Failing fast keeps the cost of a request with a million violations to that of one.
	if err := protovalidate.Validate(request, protovalidate.WithFailFast()); err != nil {
		return apierror.FromValidation(apiv1.ErrorReason_ERROR_REASON_INVALID_FIELD, err)
	}

	return checkFields(request.ProtoReflect())
}

// decodeError gives a reason to Connect's errors in reading a request.
func decodeError(spec connect.Spec, err error) error {
	if apiErr, ok := errors.AsType[*apierror.Error](err); ok {
		return apiErr
	}

	connectErr, ok := errors.AsType[*connect.Error](err)

	switch {
	case ok && strings.HasSuffix(connectErr.Message(), "recursion depth"):
		return apierror.New(apiv1.ErrorReason_ERROR_REASON_MALFORMED_REQUEST, "the request is nested more than %d levels deep", storable.MaxNesting)
	case ok && connectErr.Code() == connect.CodeInvalidArgument:
		return apierror.New(apiv1.ErrorReason_ERROR_REASON_MALFORMED_REQUEST, "%s", connectErr.Message())
	case ok && connectErr.Code() == connect.CodeResourceExhausted:
		return limit.TooLargeError(spec)
	default:
		return err
	}
}

// checkFields applies the rules for all fields.
func checkFields(message protoreflect.Message) error {
	// A later client's option, such as one that makes a call a dry run, must not be dropped while the call goes ahead.
	if unknown := message.GetUnknown(); len(unknown) > 0 {
		number, _, _ := protowire.ConsumeTag(unknown)

		return apierror.Field(apiv1.ErrorReason_ERROR_REASON_MALFORMED_REQUEST, fmt.Sprint(number),
			"%s has no such field on this server; is the client newer?", message.Descriptor().Name())
	}

	for field, value := range message.Range {
		if err := checkField(field, value); err != nil && !proto.GetExtension(field.Options(), apiv1.E_RelayedText).(bool) {
			return err
		}
	}

	return nil
}

// checkField spells a path as protovalidate does, but stops at a map or a Struct.
func checkField(field protoreflect.FieldDescriptor, value protoreflect.Value) error {
	switch {
	case field.IsList():
		for i := range value.List().Len() {
			if err := checkValue(value.List().Get(i)); err != nil {
				return apierror.Under(fmt.Sprintf("%s[%d]", field.Name(), i), err)
			}
		}
	case field.IsMap():
		for key, entry := range value.Map().Range {
			if err := cmp.Or(checkValue(key.Value()), checkValue(entry)); err != nil {
				return apierror.Under(field.TextName(), err)
			}
		}
	default:
		return apierror.Under(field.TextName(), checkValue(value))
	}

	return nil
}

// checkValue refuses what cannot be stored, and the times that the JSON decoder refuses and the binary one does not.
func checkValue(value protoreflect.Value) error {
	typed := value.Interface()
	if message, ok := typed.(protoreflect.Message); ok {
		typed = message.Interface()
	}

	var problem error

	switch typed := typed.(type) {
	case string:
		problem = storable.CheckText(typed)
	case *structpb.Struct:
		problem = storable.CheckStruct(typed)
	case *timestamppb.Timestamp:
		if !typed.IsValid() {
			problem = errors.New("is not a time in the years 1 to 9999")
		}
	case *durationpb.Duration:
		if !typed.IsValid() {
			problem = errors.New("is not a valid duration")
		}
	case proto.Message:
		return checkFields(typed.ProtoReflect())
	}

	if problem != nil {
		return apierror.Invalid("", "%v", problem)
	}

	return nil
}
