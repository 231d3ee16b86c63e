package client

import (
	"context"
	"log/slog"
	"maps"
	"slices"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/structpb"
)

// maxCommandOutputBytes bounds an output on the wire. It is twice what Dakik keeps as JSON, which leaves close cases to the server.
const maxCommandOutputBytes = 8 << 10

// outputKey is the context's key for the function that takes a handler's output.
type outputKey struct{}

// SetOutput adds what the device has measured, such as {"litres": 1200}, to the result of the command whose handler was
// given ctx. Dakik shows it on the run, and sums its numbers. A value replaces the earlier one of its name.
//
// It may be called after the handler has returned, as when a watering is over, even though ctx has ended by then. The
// result is then reported again with the output, for as long as [Client.RunGateway] runs.
//
// It never waits, and never fails the command. A value that JSON cannot carry, or that is too large, is logged and left
// out. With any other context it does nothing.
func SetOutput(ctx context.Context, output map[string]any) {
	if take, ok := ctx.Value(outputKey{}).(func(map[string]any)); ok {
		take(output)
	}
}

// encodeOutput leaves out the values that would keep a whole batch of results from being sent.
func encodeOutput(output map[string]any, logger *slog.Logger) map[string]*structpb.Value {
	fields := make(map[string]*structpb.Value, len(output))

	for name, value := range output {
		var plain map[string]any

		err := decode(map[string]any{name: value}, &plain)

		member, _ := structpb.NewStruct(plain) // It has come from JSON.
		if err == nil {
			err = checkOutput(member)
		}

		if err != nil {
			logger.Warn("left a value out of an output", "name", name, "error", err)

			continue
		}

		maps.Copy(fields, member.GetFields())
	}

	return fields
}

// mergeOutput returns a new output, since the old one may be on its way to the server. Numbers have the first claim to room.
func mergeOutput(old *structpb.Struct, added map[string]*structpb.Value, logger *slog.Logger) *structpb.Struct {
	fields := map[string]*structpb.Value{}
	maps.Copy(fields, old.GetFields())
	maps.Copy(fields, added)

	names, room := slices.Sorted(maps.Keys(fields)), maxCommandOutputBytes

	for _, numbers := range []bool{true, false} {
		for _, name := range names {
			if _, isNumber := fields[name].GetKind().(*structpb.Value_NumberValue); isNumber != numbers {
				continue
			}

			if size := len(name) + proto.Size(fields[name]); size <= room {
				room -= size
			} else {
				logger.Warn("left a value out of an output", "name", name, "error", "the output is too large")
				delete(fields, name)
			}
		}
	}

	return &structpb.Struct{Fields: fields}
}
