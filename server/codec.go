package server

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"

	"connectrpc.com/connect/v2/connecthttp"
	"connectrpc.com/connect/v2/connectproto"

	apiv1 "github.com/dakik-dev/dakik/gen/dakik/api/v1"
	"github.com/dakik-dev/dakik/internal/api/apierror"
	"github.com/dakik-dev/dakik/internal/api/storable"
)

// maxMessageDepth stops the decoders early. Each level of JSON in a Struct is up to three messages deep.
const maxMessageDepth = 4 * storable.MaxNesting

// located matches protojson's errors, whose only account of the field is a position in their text.
var located = regexp.MustCompile(`(?s)\(line (\d+):(\d+)\): (.*)`)

// codecs refuse an unknown JSON field: a typo must not change a schedule.
func codecs() connecthttp.Option {
	binary, text := connectproto.NewBinaryCodec(), connectproto.NewJSONCodec()

	binary.UnmarshalOptions.RecursionLimit = maxMessageDepth
	text.UnmarshalOptions.RecursionLimit = maxMessageDepth
	text.UnmarshalOptions.DiscardUnknown = false

	return connecthttp.WithCodecs(shareEvents(countingCodec{binary}), shareEvents(fieldNamingCodec{text}))
}

// fieldNamingCodec says which field it could not decode.
type fieldNamingCodec struct {
	*connectproto.JSONCodec
}

func (c fieldNamingCodec) UnmarshalRead(ctx context.Context, source io.Reader, message any) error {
	request := buffered(source)
	if err := checkJSONItems(request, descriptorOf(message)); err != nil {
		return err
	}

	err := c.JSONCodec.UnmarshalRead(ctx, bytes.NewReader(request), message)
	if err == nil {
		return nil
	}

	found := located.FindStringSubmatch(err.Error())
	if found == nil {
		return err
	}

	line, _ := strconv.Atoi(found[1])
	column, _ := strconv.Atoi(found[2])

	field := pathAt(request, offsetOf(request, line, column))
	if field == "" {
		return err
	}

	problem := fmt.Sprintf("%.200s", found[3])

	switch {
	case field == "update_mask" || field == "updateMask":
		problem += `; in JSON, a mask is one string of camelCase names, as in "name,scheduleExpr"`
	case strings.Contains(problem, "google.protobuf.Duration"):
		problem += `; write seconds, as in "90s"`
	case strings.Contains(problem, "google.protobuf.Timestamp"):
		problem += `; write RFC 3339, as in "2027-03-12T21:15:00Z"`
	}

	return apierror.Field(apiv1.ErrorReason_ERROR_REASON_MALFORMED_REQUEST, fmt.Sprintf("%.200s", field), "%s", problem)
}

// offsetOf takes a line and a column of characters, both counted from 1.
func offsetOf(text []byte, line, column int) (offset int) {
	for range line - 1 {
		offset += bytes.IndexByte(text[offset:], '\n') + 1
	}

	for range column - 1 {
		_, size := utf8.DecodeRune(text[offset:])
		offset += size
	}

	return offset
}

// pathAt returns the path of the key or the value at offset, as in jobs[2].timezone. It is empty if the JSON is broken
// before the end of that token.
func pathAt(text []byte, offset int) string {
	type level struct {
		path  string
		array bool
		// tokens counts the items of an array, or the keys and values of an object.
		tokens int
		key    string
	}

	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()

	for levels := []level{{}}; ; {
		token, err := decoder.Token()
		if err != nil {
			return ""
		}

		at := &levels[len(levels)-1]
		if key, ok := token.(string); ok && !at.array && at.tokens%2 == 0 {
			at.key = key
		}

		closes := token == json.Delim('}') || token == json.Delim(']')
		opens := token == json.Delim('{') || token == json.Delim('[')
		arrived := decoder.InputOffset() > int64(offset)

		path := at.path

		switch {
		case closes || !opens && !arrived:
		case at.array:
			path += fmt.Sprintf("[%d]", at.tokens)
		default:
			path = strings.TrimPrefix(fmt.Sprintf("%s.%.64s", path, at.key), ".")
		}

		at.tokens++

		switch {
		case arrived:
			return path
		case opens:
			levels = append(levels, level{path: path, array: token == json.Delim('[')})
		case closes:
			levels = levels[:len(levels)-1]
		}
	}
}
