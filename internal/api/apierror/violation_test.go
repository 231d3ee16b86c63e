package apierror

import (
	"strings"
	"testing"

	"buf.build/gen/go/bufbuild/protovalidate/protocolbuffers/go/buf/validate"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protodesc"
	"google.golang.org/protobuf/reflect/protopath"
	"google.golang.org/protobuf/reflect/protorange"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"

	_ "github.com/dakik-dev/dakik/gen/dakik/admin/v1"
	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	_ "github.com/dakik-dev/dakik/gen/dakik/notification/v1"
	workflowv1 "github.com/dakik-dev/dakik/gen/dakik/workflow/v1"
)

func TestARefusedIDNamesItsWrongCharacter(t *testing.T) {
	t.Parallel()

	const (
		letters = "use only the letters A to Z and a to z, digits, and "
		address = "use no spaces, no invisible characters, and none of / + #"
	)

	for want, message := range map[string]proto.Message{
		`id: must not contain "ş"; ` + letters + "_ . : -":            &automationv1.Device{Id: "kuyu-ş 1"},
		`device_ids[1]: must not contain " "; ` + letters + "_ . : -": &automationv1.ReceiveCommandsRequest{DeviceIds: []string{"a", "b c"}},
		`workflow: must not contain ":"; ` + letters + "_ . -":        &workflowv1.GetWorkflowRequest{Workflow: "a:b"},
		`address: must not contain "/"; ` + address:                   &automationv1.Device{Id: "a", Address: "ş/1"},
		`address: must not contain "\u00a0"; ` + address:              &automationv1.Device{Id: "a", Address: "a\u00a0"},
	} {
		var refusal *Error

		require.ErrorAs(t, Validate(message), &refusal)
		require.EqualError(t, refusal, want)
		require.Equal(t, "string.pattern", refusal.Violations[0].GetRule())
	}
}

func TestEveryPatternOfTheContractIsSaidInWords(t *testing.T) {
	t.Parallel()

	used := map[string]string{}

	collect := func(path protopath.Values) error { //nolint:unparam // protorange.Range wants the result.
		if message, ok := path.Index(-1).Value.Interface().(protoreflect.Message); ok {
			if rules, ok := message.Interface().(*validate.StringRules); ok && rules.HasPattern() {
				used[rules.GetPattern()] = patternAdvice[rules.GetPattern()]
			}
		}

		return nil
	}

	for file := range protoregistry.GlobalFiles.RangeFiles {
		if strings.HasPrefix(file.Path(), "dakik/") {
			require.NoError(t, protorange.Range(protodesc.ToFileDescriptorProto(file).ProtoReflect(), collect), file.Path())
		}
	}

	require.Equal(t, patternAdvice, used)
}
