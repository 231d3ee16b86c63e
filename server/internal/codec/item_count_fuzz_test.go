package codec

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	workflowv1 "github.com/dakik-dev/dakik/gen/dakik/workflow/v1"
)

// Between them, these have lists of scalars, of messages and of free-form JSON, and maps, at several depths.
var countedRequests = []struct {
	kind proto.Message
	text string
}{
	{&automationv1.BatchCreateJobsRequest{}, `{"jobs": [{}, {"labels": {"a": "b", "c": ""}, "priority": 1, "command_payload": {"a": [1, {}]},
		"retry": {"delays": ["1s", "2s"], "nonRetryableCodes": ["A"]}}, {"retry": null, "labels": null}], "requestId": "a,b"}`},
	{&automationv1.UpdateJobRequest{}, `{"job": {"labels": {"a": "b"}}, "updateMask": "name,labels"}`},
	{&workflowv1.BatchStartExecutionsRequest{}, `{"inputs": [{}, {"inputs": [1, 2]}]}`},
	{&workflowv1.ApplyWorkflowRequest{}, `{"workflow": {"schedules": [{"input": {}}],
		"steps": [{"sleep": "1s"}, {"command": {"labels": {"a": "b"}}, "compensate": {"retry": {"delays": ["1s"]}}}]}}`},
}

// decodedItems counts what a decoder has built, even one that then failed.
func decodedItems(message protoreflect.Message) (items int) {
	if !isDakikMessage(message.Descriptor()) {
		return 0
	}

	for field, value := range message.Range {
		switch {
		case field.IsMap():
			items += value.Map().Len()
		case field.IsList():
			items += value.List().Len()

			for i := 0; field.Message() != nil && i < value.List().Len(); i++ {
				items += decodedItems(value.List().Get(i).Message())
			}
		case field.Message() != nil:
			items += decodedItems(value.Message())
		}
	}

	return items
}

func FuzzItemsAreCountedAsTheDecodersBuildThem(f *testing.F) {
	for i, each := range countedRequests {
		request := each.kind.ProtoReflect().New().Interface()
		require.NoError(f, protojson.Unmarshal([]byte(each.text), request))

		binary, err := proto.Marshal(request)
		require.NoError(f, err)

		f.Add(uint8(i), []byte(each.text))
		f.Add(uint8(i), binary)
	}

	for _, misshapen := range []string{`{"jobs": 1}`, `{"jobs": [[], {}]}`, `{"jobs": [{}], "typo": []}`, `{"jobs": [{"labels": [1]}]}`, `[]`} {
		f.Add(uint8(0), []byte(misshapen))
	}

	f.Fuzz(func(t *testing.T, choice uint8, body []byte) {
		kind := countedRequests[int(choice)%len(countedRequests)].kind.ProtoReflect()

		// The count may be higher, since a later key or member of a oneof replaces an earlier one.
		request := kind.New()
		err := proto.Unmarshal(body, request.Interface())
		require.GreaterOrEqual(t, binaryItems(body, kind.Descriptor()), decodedItems(request))

		if err == nil {
			plain := kind.New()
			require.NoError(t, proto.UnmarshalOptions{DiscardUnknown: true}.Unmarshal(body, plain.Interface()))

			encoded, err := proto.Marshal(plain.Interface())
			require.NoError(t, err)
			require.Equal(t, decodedItems(plain), binaryItems(encoded, kind.Descriptor()))
		}

		if !json.Valid(body) {
			return
		}

		request = kind.New()
		if protojson.Unmarshal(body, request.Interface()) == nil {
			require.Equal(t, decodedItems(request), jsonItems(body, kind.Descriptor()))
		} else {
			require.GreaterOrEqual(t, jsonItems(body, kind.Descriptor()), decodedItems(request))
		}
	})
}
