package command

import (
	"bytes"
	"encoding/json"
	"errors"
	"maps"
	"slices"

	"buf.build/go/protovalidate"
	"google.golang.org/protobuf/types/dynamicpb"
	"google.golang.org/protobuf/types/known/structpb"

	apiv1 "github.com/dakik-dev/dakik/gen/dakik/api/v1"
	"github.com/dakik-dev/dakik/internal/api/apierror"
	"github.com/dakik-dev/dakik/internal/api/storable"
)

const (
	maxPayloadBytes = 16 << 10
	payloadPath     = "command_payload"
	payloadSizeRule = "must be at most 16 KiB as compact JSON"
)

// Check rejects a payload that does not fit the type, and returns the canonical form of one that does: compact
// JSON with sorted snake_case keys, numbers as numbers and enums as names. It has the fields that were given,
// zeros included, and no others. A nil payload is an empty one.
func (t *Type) Check(payload *structpb.Struct) (json.RawMessage, error) {
	remaining := byteBudget(maxPayloadBytes)
	if err := remaining.subtract(structpb.NewStructValue(payload), 1); err != nil {
		return nil, err
	}

	message := dynamicpb.NewMessage(t.message)

	object, err := readMessage(message, payload, payloadPath)
	if err != nil {
		return nil, err
	}

	var buffer bytes.Buffer

	encoder := json.NewEncoder(&buffer)
	encoder.SetEscapeHTML(false)

	if err := encoder.Encode(object); err != nil {
		return nil, payloadError(payloadPath, "%v", err)
	}

	canonical := bytes.TrimSpace(buffer.Bytes())
	if len(canonical) > maxPayloadBytes {
		return nil, payloadError(payloadPath, payloadSizeRule)
	}

	if err := t.validator.Validate(message); err != nil {
		return nil, validationError(err)
	}

	return canonical, nil
}

// CheckNames is all of Check that can be done for a payload whose values are not known yet.
func (t *Type) CheckNames(payload *structpb.Struct) error {
	for _, key := range slices.Sorted(maps.Keys(payload.GetFields())) {
		if _, err := fieldNamed(t.message, key, payloadPath); err != nil {
			return err
		}
	}

	return nil
}

// validationError reports the payload as invalid also when a rule fails to run, as it does on dividing by a field that is zero.
func validationError(err error) error {
	if _, ok := errors.AsType[*protovalidate.ValidationError](err); !ok {
		return payloadError(payloadPath, "a rule cannot be applied to it: %v", err)
	}

	return apierror.Under(payloadPath, apierror.FromValidation(apiv1.ErrorReason_ERROR_REASON_INVALID_PAYLOAD, err))
}

// byteBudget is the number of bytes that a payload may still take.
type byteBudget int

// subtract takes off the least that a value needs as JSON, so that a huge payload is rejected before it is read.
func (b *byteBudget) subtract(value *structpb.Value, depth int) error {
	if depth > storable.MaxNesting && (value.GetStructValue() != nil || value.GetListValue() != nil) {
		return payloadError(payloadPath, "must be nested at most %d levels deep", storable.MaxNesting)
	}

	if *b -= byteBudget(1 + len(value.GetStringValue())); *b < 0 {
		return payloadError(payloadPath, payloadSizeRule)
	}

	for key, member := range value.GetStructValue().GetFields() {
		*b -= byteBudget(len(key) + len(`"":,`))

		if err := b.subtract(member, depth+1); err != nil {
			return err
		}
	}

	for _, item := range value.GetListValue().GetValues() {
		*b -= byteBudget(len(","))

		if err := b.subtract(item, depth+1); err != nil {
			return err
		}
	}

	return nil
}

func payloadError(path, format string, args ...any) error {
	return apierror.Field(apiv1.ErrorReason_ERROR_REASON_INVALID_PAYLOAD, path, format, args...)
}
