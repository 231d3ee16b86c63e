//go:build upgrade

package upgrade

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protodesc"
	"google.golang.org/protobuf/types/descriptorpb"
	"google.golang.org/protobuf/types/dynamicpb"
)

// releasedTypes are the messages as the release knew them. Answers are compared through them, so a new field is
// ignored, while an old one must keep its value, even if that was zero.
var releasedTypes *dynamicpb.Types

func loadReleasedContract() error {
	encoded, err := os.ReadFile(filepath.Join(releasedSource, ".ci", "contract.binpb"))
	if err != nil {
		return err
	}

	var set descriptorpb.FileDescriptorSet
	if err := proto.Unmarshal(encoded, &set); err != nil {
		return err
	}

	files, err := protodesc.NewFiles(&set)
	releasedTypes = dynamicpb.NewTypes(files)

	return err
}

// answers holds what a server said, by request.
type answers map[string]proto.Message

func readAPI(t *testing.T, d *deployment) answers {
	t.Helper()

	said := answers{}

	readAdmin(t, d, said)
	readAutomation(t, d, said)
	readEventLog(t, d, said)
	readWorkflows(t, d, said)
	readNotification(t, d, said)

	return said
}

// record is call, and keeps the answer.
func record[Request, Response proto.Message](
	t *testing.T, said answers, method func(context.Context, Request) (Response, error), request Request,
) Response {
	t.Helper()

	response := call(t, method, request)
	said[fmt.Sprintf("%s{%v}", proto.MessageName(request), request)] = response

	return response
}

func requireSameAnswers(t *testing.T, before, after answers) {
	t.Helper()

	for _, request := range slices.Sorted(maps.Keys(before)) {
		if assert.Contains(t, slices.Collect(maps.Keys(after)), request) {
			assert.Equal(t, releasedFields(t, before[request], false), releasedFields(t, after[request], true), request)
		}
	}

	t.Logf("compared %d answers", len(before))
}

// requireSame compares a message from the released server with one from today's.
func requireSame(t *testing.T, before, after proto.Message) {
	t.Helper()
	require.Equal(t, releasedFields(t, before, false), releasedFields(t, after, true))
}

// releasedFields is the message as indented JSON, for a readable diff. The released server's own messages are read
// without dropNew, which shows that the contract file lacks none of their fields.
func releasedFields(t *testing.T, message proto.Message, dropNew bool) string {
	t.Helper()

	releasedType, err := releasedTypes.FindMessageByName(proto.MessageName(message))
	require.NoError(t, err)

	text, err := protojson.Marshal(message)
	require.NoError(t, err)

	released := releasedType.New().Interface()
	require.NoError(t, protojson.UnmarshalOptions{DiscardUnknown: dropNew}.Unmarshal(text, released))

	text, err = protojson.Marshal(released)
	require.NoError(t, err)

	text, err = json.MarshalIndent(json.RawMessage(text), "", "  ")
	require.NoError(t, err)

	return string(text)
}
