package server_test

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"testing"

	"connectrpc.com/connect/v2"
	"connectrpc.com/connect/v2/connecthttp"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/dynamicpb"

	"github.com/dakik-dev/dakik/client"
	apiv1 "github.com/dakik-dev/dakik/gen/dakik/api/v1"
)

// endless are the streams that go on until their caller hangs up.
var endless = []protoreflect.Name{"WatchEvents", "WatchAlerts", "ReceiveCommands"}

func TestEveryScopedMethodHasACase(t *testing.T) {
	t.Parallel()

	for name, method := range everyMethod() {
		access := proto.GetExtension(method.Options(), apiv1.E_Access).(*apiv1.Access)
		require.Equal(t, access.GetScoped(), len(scopeCases[name]) > 0, "%s must be both scoped and in scopeCases, or neither", name)
	}

	require.Subset(t, slices.Collect(maps.Keys(everyMethod())), slices.Collect(maps.Keys(scopeCases)))
}

func TestALimitedCallerNeitherSeesNorChangesAnotherFarm(t *testing.T) {
	t.Parallel()

	for name, cases := range scopeCases {
		t.Run(name, func(t *testing.T) {
			t.Parallel()

			f, method := newTwoFarms(t), everyMethod()[name]
			if strings.Contains(name, "Alert") {
				f.openAlerts()
			}

			before := f.othersRows()
			require.NotEmpty(t, before)

			for _, c := range cases {
				f.requireSouthHidden(method, c)

				own := f.ask(method, c, f.north)
				require.Contains(t, own, c.want, c)
				require.NotRegexp(t, mentionOfSouth, own, c)
				require.Equal(t, before, f.othersRows(), c)
			}
		})
	}
}

// requireSouthHidden asks for what is the south farm's, if the case names a farm's things at all.
func (f *twoFarms) requireSouthHidden(method protoreflect.MethodDescriptor, c scopeCase) {
	f.t.Helper()

	switch template := c.request + c.file; {
	case ghost.fill(template) == template:
	case slices.Contains(endless, method.Name()):
		require.NotRegexp(f.t, mentionOfSouth, f.ask(method, c, f.south), c)
	default:
		answer := f.south.blank(f.ask(method, c, f.south), template)
		require.NotRegexp(f.t, mentionOfSouth, answer, c)
		require.Equal(f.t, ghost.blank(f.ask(method, c, ghost), template), answer, "it must be as if it did not exist: %v", c)
	}
}

// ask makes a call with the north farm's key, and returns all that comes back as text.
func (f *twoFarms) ask(method protoreflect.MethodDescriptor, c scopeCase, about farm) string {
	f.t.Helper()

	text := strings.NewReplacer(
		"FLEET", fmt.Sprint(f.fleetHold), "LOSSES", fmt.Sprint(f.losses), "FILE", base64.StdEncoding.EncodeToString([]byte(about.fill(c.file))),
	).Replace(about.fill(c.request))

	request, response := dynamicpb.NewMessage(method.Input()), dynamicpb.NewMessage(method.Output())
	require.NoError(f.t, protojson.Unmarshal([]byte(text), request))

	ctx, call := connect.NewClientContext(f.t.Context())
	call.RequestHeader().Set("Authorization", "Bearer "+f.key)

	connection := connect.NewClient(connecthttp.NewTransport(f.HTTP, f.URL))

	if !method.IsStreamingServer() {
		return f.describe(response, connection.CallUnary(ctx, specOf(method), request, response))
	}

	stream, err := connection.CallServerStream(ctx, specOf(method), request)
	require.NoError(f.t, err)

	defer stream.Close()

	next := func() (string, error) {
		response := dynamicpb.NewMessage(method.Output())
		err := stream.Receive(response)

		return f.describe(response, err), err
	}

	if method.Name() == "WatchAlerts" {
		return f.readPastLosses(next)
	}

	if slices.Contains(endless, method.Name()) {
		return f.readPastProbes(next)
	}

	var all strings.Builder

	for err == nil {
		if text, err = next(); !errors.Is(err, io.EOF) && !strings.HasPrefix(text, `{"progress"`) {
			all.WriteString(text)
		}
	}

	return all.String()
}

// readPastProbes reads a stream until it has had the chance to deliver a new command of each farm.
func (f *twoFarms) readPastProbes(next func() (string, error)) string {
	f.t.Helper()

	all, err := next()
	require.NoError(f.t, err)

	_, acknowledgeSouth := f.probe("south-probe")
	defer acknowledgeSouth()

	key, acknowledgeNorth := f.probe("north-probe")
	defer acknowledgeNorth()

	return f.readUntil(key, all, next)
}

// readUntil adds a stream's messages to all, until that has the wanted text.
func (f *twoFarms) readUntil(wanted, all string, next func() (string, error)) string {
	f.t.Helper()

	for !strings.Contains(all, wanted) {
		text, err := next()
		require.NoError(f.t, err)

		all += text
	}

	return all
}

// describe returns the whole of an error, an export's chunk as it is, or else the response in JSON.
func (f *twoFarms) describe(response *dynamicpb.Message, err error) string {
	f.t.Helper()

	if err != nil {
		return fmt.Sprint(err, " ", client.Reason(err), " ", client.Violations(err), " ", client.TableReport(err))
	}

	if chunk := response.Descriptor().Fields().ByName("chunk"); chunk != nil {
		return string(response.Get(chunk).Bytes())
	}

	var compact bytes.Buffer

	require.NoError(f.t, json.Compact(&compact, []byte(protojson.Format(response))))

	return compact.String()
}
