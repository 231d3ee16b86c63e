package workflow

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"

	"google.golang.org/protobuf/types/known/structpb"

	apiv1 "github.com/dakik-dev/dakik/gen/dakik/api/v1"
	"github.com/dakik-dev/dakik/internal/api/apierror"
	"github.com/dakik-dev/dakik/internal/api/storable"
)

const (
	maxDataBytes      = 256 << 10
	maxExecutionBytes = 2 << 20

	passAKey = "store the body and pass its key"
)

var errTooLarge = errors.New("is larger than 256 KiB; " + passAKey)

// encodeData returns an input, an output or a payload as it is stored and measured: compact JSON.
func encodeData(data *structpb.Struct) (json.RawMessage, error) {
	if len(data.GetFields()) == 0 {
		return json.RawMessage("{}"), nil
	}

	if err := storable.CheckStruct(data); err != nil {
		return nil, err
	}

	spaced, err := data.MarshalJSON()
	if err != nil {
		return nil, fmt.Errorf("is not JSON: %w", err)
	}

	var compact bytes.Buffer

	if err := json.Compact(&compact, spaced); err != nil {
		return nil, err
	}

	if compact.Len() > maxDataBytes {
		return nil, errTooLarge
	}

	return compact.Bytes(), nil
}

func childrenOf(value *structpb.Value) []*structpb.Value {
	return slices.AppendSeq(slices.Clone(value.GetListValue().GetValues()), maps.Values(value.GetStructValue().GetFields()))
}

// requestedData is encodeData for a field of a request.
func requestedData(field string, data *structpb.Struct) (json.RawMessage, error) {
	encoded, err := encodeData(data)

	switch {
	case errors.Is(err, errTooLarge):
		return nil, apierror.Field(apiv1.ErrorReason_ERROR_REASON_DATA_TOO_LARGE, field, "%v", err)
	case err != nil:
		return nil, apierror.Invalid(field, "%v", err)
	default:
		return encoded, nil
	}
}
