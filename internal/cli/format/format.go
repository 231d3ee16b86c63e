// Package format turns the API's values into text for tables and messages. It escapes nothing: package output does.
package format

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/known/durationpb"
	"google.golang.org/protobuf/types/known/structpb"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/dakik-dev/dakik/internal/api/convert"
	"github.com/dakik-dev/dakik/internal/list"
)

// timeLayout always has an offset, and is one that the time flags read back.
const timeLayout = "2006-01-02 15:04:05Z07:00"

// Time formats an instant in this machine's zone. It is empty for nil.
func Time(instant *timestamppb.Timestamp) string {
	return TimeIn(instant, time.Local)
}

// TimeIn is Time in another zone.
func TimeIn(instant *timestamppb.Timestamp, zone *time.Location) string {
	if instant == nil {
		return ""
	}

	return instant.AsTime().In(zone).Format(timeLayout)
}

// Elapsed formats a measured duration, to the millisecond.
func Elapsed(length *durationpb.Duration) string {
	return convert.DurationText(durationpb.New(length.AsDuration().Round(time.Millisecond)))
}

// Int formats a number in decimal.
func Int[Number int32 | int64](number Number) string {
	return strconv.FormatInt(int64(number), 10)
}

// ID is empty for zero, which is the id of what a dry run would have made.
func ID(id int64) string {
	return If(id != 0, Int(id))
}

// Labels lists KEY=VALUE pairs, sorted by key.
func Labels(labels map[string]string) string {
	return strings.Join(list.Map(slices.Sorted(maps.Keys(labels)), func(key string) string { return key + "=" + labels[key] }), ",")
}

// Command is a command type, followed by its arguments if it has any.
func Command(commandType string, arguments *structpb.Struct) string {
	return commandType + If(len(arguments.GetFields()) > 0, " "+JSON(arguments.AsMap()))
}

// JSON encodes a value on one line.
func JSON(value any) string {
	var text strings.Builder

	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)

	if encoder.Encode(value) != nil {
		return fmt.Sprint(value)
	}

	return strings.TrimSuffix(text.String(), "\n")
}

// ProtoEnum is any generated enum.
type ProtoEnum interface {
	~int32
	protoreflect.Enum
	fmt.Stringer
}

// Enum turns ROLE_MAIL_ADMIN into mail-admin.
func Enum[E ProtoEnum](value E) string {
	prefix := strings.TrimSuffix(E(0).String(), "UNSPECIFIED")

	return strings.ToLower(strings.ReplaceAll(strings.TrimPrefix(value.String(), prefix), "_", "-"))
}

// If returns text if the condition is true, and otherwise nothing.
func If(condition bool, text string) string {
	if condition {
		return text
	}

	return ""
}

// Join is strings.Join without the parts that are empty.
func Join(separator string, parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), separator)
}

// OrDash keeps an empty value from looking like a shifted column.
func OrDash(text string) string {
	return cmp.Or(text, "-")
}

// OneLine puts a comment on one line.
func OneLine(comment string) string {
	return strings.Join(strings.Fields(comment), " ")
}

// maxShortJSON keeps a command type's source from filling the screen.
const maxShortJSON = 80

// ShortJSON is JSON, truncated for a table's cell. It is "unset" for nil.
func ShortJSON(value any) string {
	text := []rune(cmp.Or(If(value == nil, "unset"), JSON(value)))
	if len(text) > maxShortJSON {
		return string(text[:maxShortJSON]) + "... (see --json)"
	}

	return string(text)
}
