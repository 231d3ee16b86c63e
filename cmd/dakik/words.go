package main

import (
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

// timeText is in this machine's zone.
func timeText(instant *timestamppb.Timestamp) string {
	return timeTextIn(instant, time.Local)
}

func timeTextIn(instant *timestamppb.Timestamp, zone *time.Location) string {
	if instant == nil {
		return ""
	}

	return instant.AsTime().In(zone).Format(timeLayout)
}

// measuredText is wire.DurationText for a length that was measured, where nobody wants the microseconds.
func measuredText(length *durationpb.Duration) string {
	return convert.DurationText(durationpb.New(length.AsDuration().Round(time.Millisecond)))
}

func numberText[Number int32 | int64](number Number) string {
	return strconv.FormatInt(int64(number), 10)
}

// idText is empty for what a dry run would have made.
func idText(id int64) string {
	return when(id != 0, numberText(id))
}

func labelsText(labels map[string]string) string {
	return strings.Join(list.Map(slices.Sorted(maps.Keys(labels)), func(key string) string { return key + "=" + labels[key] }), ",")
}

func commandText(commandType string, arguments *structpb.Struct) string {
	return commandType + when(len(arguments.GetFields()) > 0, " "+jsonText(arguments.AsMap()))
}

func jsonText(value any) string {
	var text strings.Builder

	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)

	if encoder.Encode(value) != nil {
		return fmt.Sprint(value)
	}

	return strings.TrimSuffix(text.String(), "\n")
}

type enum interface {
	~int32
	protoreflect.Enum
	fmt.Stringer
}

// word turns ROLE_MAIL_ADMIN into mail-admin.
func word[Enum enum](value Enum) string {
	prefix := strings.TrimSuffix(Enum(0).String(), "UNSPECIFIED")

	return strings.ToLower(strings.ReplaceAll(strings.TrimPrefix(value.String(), prefix), "_", "-"))
}

func when(condition bool, text string) string {
	if condition {
		return text
	}

	return ""
}

// joined leaves out the parts that are empty.
func joined(separator string, parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), separator)
}
