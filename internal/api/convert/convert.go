// Package convert converts between stored values and their protobuf forms. Unset stays unset.
package convert

import (
	"bytes"
	"encoding/json"
	"strconv"
	"strings"
	"time"

	"google.golang.org/protobuf/types/known/durationpb"
	"google.golang.org/protobuf/types/known/structpb"
	"google.golang.org/protobuf/types/known/timestamppb"
)

// Timestamp encodes an optional time.
func Timestamp(instant *time.Time) *timestamppb.Timestamp {
	if instant == nil {
		return nil
	}

	return timestamppb.New(*instant)
}

// InstantText writes an instant as a run's key does: in UTC, with microseconds unless it is a whole second.
func InstantText(instant time.Time) string {
	if instant.Nanosecond() == 0 {
		return instant.UTC().Format(time.RFC3339)
	}

	return instant.UTC().Format("2006-01-02T15:04:05.000000Z")
}

// Time decodes an optional time, cut to a multiple of precision.
func Time(instant *timestamppb.Timestamp, precision time.Duration) *time.Time {
	if instant == nil {
		return nil
	}

	return new(instant.AsTime().Truncate(precision))
}

// Duration encodes an optional duration.
func Duration(duration *time.Duration) *durationpb.Duration {
	if duration == nil {
		return nil
	}

	return durationpb.New(*duration)
}

// DurationText writes 1h rather than 1h0m0s.
func DurationText(duration *durationpb.Duration) string {
	if duration == nil {
		return ""
	}

	return shortDurations.Replace(duration.AsDuration().String())
}

var shortDurations = strings.NewReplacer("h0m0s", "h", "m0s", "m")

// Etag encodes the version of a resource.
func Etag[Version int32 | int64](version Version) string {
	return strconv.FormatInt(int64(version), 10)
}

// Struct encodes a stored JSON object. Anything else, such as NULL, is unset.
func Struct(object json.RawMessage) *structpb.Struct {
	encoded := &structpb.Struct{}
	if string(object) != "{}" && encoded.UnmarshalJSON(object) != nil {
		return nil
	}

	return encoded
}

// JSONText is for values that always encode. It is compact, with sorted keys, and does not escape HTML, so stored JSON
// keeps the size that was measured.
func JSONText(value any) string {
	var text bytes.Buffer

	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)

	if err := encoder.Encode(value); err != nil {
		panic(err)
	}

	return string(bytes.TrimSpace(text.Bytes()))
}

// OptionalJSONText is empty for nil.
func OptionalJSONText[Value any](value *Value) string {
	if value == nil {
		return ""
	}

	return JSONText(value)
}
