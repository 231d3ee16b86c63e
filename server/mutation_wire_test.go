package server_test

import (
	"bytes"
	"context"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
)

const (
	callTimeout = 30 * time.Second
	// listenFor is how long a long poll, or a stream that has begun and need not end, is listened to.
	listenFor = 50 * time.Millisecond

	// notUTF8 stands for as many bytes that no encoder would write.
	notUTF8 = "\ue000"
	// stillWaiting is the code of a long poll that was given up.
	stillWaiting = "still waiting"
)

var (
	callerErrorCodes = []string{
		"invalid_argument", "not_found", "already_exists", "failed_precondition", "aborted", "out_of_range",
		"resource_exhausted", "unauthenticated",
	}
	jsonScalar = regexp.MustCompile(`:("[^"\\]*"|[\w.+-]+)`)
)

// body is an encoded request. The calls are made by hand, since a client would not send most of them.
type body struct {
	codec string
	bytes []byte
}

// reply has no code if the call succeeded. Of a stream, it has the last message.
type reply struct {
	code, message string
	hasReason     bool
	response      []byte
}

func (r reply) fields() (fields map[string]any) {
	_ = json.Unmarshal(r.response, &fields) // An error has none.

	return fields
}

// encodeAndCorrupt takes either codec, unless JSON cannot spell the request, and now and then damages the result.
func (f *mutationFixture) encodeAndCorrupt(request protoreflect.Message) body {
	encoded, err := proto.MarshalOptions{Deterministic: true}.Marshal(request.Interface())
	require.NoError(f.t, err)

	result := body{"proto", encoded}

	if spaced, err := protojson.Marshal(request.Interface()); f.random.IntN(2) == 0 && err == nil {
		var text bytes.Buffer

		require.NoError(f.t, json.Compact(&text, spaced))
		result = body{"json", text.Bytes()}
	}

	result.bytes = bytes.ReplaceAll(result.bytes, []byte(notUTF8), []byte("\xff\xc0\x80"))

	switch roll, scalars := f.random.IntN(30), jsonScalar.FindAllIndex(result.bytes, 100); {
	case roll == 0:
		result.bytes = result.bytes[:f.random.IntN(len(result.bytes)+1)]
	case roll < 3 && result.codec == "json" && len(scalars) > 0:
		at := pick(f, scalars...)
		result.bytes = slices.Concat(result.bytes[:at[0]+1], []byte(pick(f, edgeJSON...)), result.bytes[at[1]:])
	}

	return result
}

func addUnknownField(message protoreflect.Message) {
	message.SetUnknown(protowire.AppendString(protowire.AppendTag(nil, 999, protowire.BytesType), "\x00\xff"))
}

// call sends JSON that must be accepted.
func (f *mutationFixture) call(name, format string, args ...any) map[string]any {
	f.t.Helper()

	got := f.send(name, body{"json", fmt.Appendf(nil, format, args...)})
	require.Empty(f.t, got.code, "%s: %s", name, got.message)

	return got.fields()
}

// send fails the test unless the request is accepted, or refused with a reason that blames the caller.
func (f *mutationFixture) send(name string, request body) reply {
	f.t.Helper()

	got, err := f.exchange(f.methods[name], request)
	if err != nil {
		got = reply{code: "no answer", message: err.Error()}
	}

	if got.code != "" && got.code != stillWaiting && (!slices.Contains(callerErrorCodes, got.code) || !got.hasReason) {
		assert.Failf(f.t, "neither accepted nor refused with a reason", "%s: %s: %.500s\nin %s: %.1500q",
			name, got.code, got.message, request.codec, request.bytes)
	}

	return got
}

func (f *mutationFixture) exchange(method protoreflect.MethodDescriptor, sent body) (reply, error) {
	ctx, cancel := context.WithTimeout(f.t.Context(), callTimeout)
	defer cancel()

	contentType := "application/" + sent.codec
	if method.IsStreamingServer() {
		contentType = "application/connect+" + sent.codec
		sent.bytes = append(binary.BigEndian.AppendUint32([]byte{0}, uint32(len(sent.bytes))), sent.bytes...)
	}

	address := fmt.Sprintf("%s/%s/%s", f.URL, method.Parent().FullName(), method.Name())

	request, err := http.NewRequestWithContext(ctx, http.MethodPost, address, bytes.NewReader(sent.bytes))
	require.NoError(f.t, err)

	request.Header = http.Header{"Content-Type": {contentType}, "Authorization": {"Bearer " + f.key}, "Accept-Encoding": {"identity"}}

	longPoll := method.Input().Fields().ByName("wait") != nil
	if longPoll {
		defer time.AfterFunc(4*listenFor, cancel).Stop()
	}

	response, err := f.HTTP.Do(request)
	if err == nil {
		defer response.Body.Close()

		if method.IsStreamingServer() {
			return readStream(method, response.Body, cancel)
		}

		sent.bytes, err = io.ReadAll(response.Body)
	}

	switch {
	case err != nil && longPoll && ctx.Err() != nil:
		return reply{code: stillWaiting}, nil
	case err != nil:
		return reply{}, err
	case response.StatusCode == http.StatusOK:
		return reply{response: sent.bytes}, nil
	default:
		return readError(sent.bytes)
	}
}

// readStream reads an import or an export to its end, and any other stream for a moment after its first message.
func readStream(method protoreflect.MethodDescriptor, stream io.Reader, cancel func()) (last reply, err error) {
	const endOfStream = 2

	ends := strings.HasPrefix(string(method.Name()), "Import") || strings.HasPrefix(string(method.Name()), "Export")

	for {
		var envelope struct {
			Flags  uint8
			Length uint32
		}

		err := binary.Read(stream, binary.BigEndian, &envelope)

		message := make([]byte, envelope.Length)
		if err == nil {
			_, err = io.ReadFull(stream, message)
		}

		switch {
		case err != nil && !ends && last.response != nil && errors.Is(err, context.Canceled):
			return last, nil
		case err != nil:
			return last, err
		case envelope.Flags == endOfStream:
			var end struct{ Error json.RawMessage }
			if err := json.Unmarshal(message, &end); err != nil || end.Error == nil {
				return last, err
			}

			return readError(end.Error)
		case !ends && last.response == nil:
			time.AfterFunc(listenFor, cancel)
		}

		last.response = message
	}
}

func readError(text []byte) (reply, error) {
	var connectErr struct {
		Code, Message string
		Details       []any
	}

	if err := json.Unmarshal(text, &connectErr); err != nil || connectErr.Code == "" {
		return reply{}, fmt.Errorf("not an error of Connect: %.200q", text)
	}

	return reply{code: connectErr.Code, message: connectErr.Message, hasReason: len(connectErr.Details) > 0}, nil
}
