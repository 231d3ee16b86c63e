package codec

import (
	"bytes"
	"encoding/json"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"

	apiv1 "github.com/dakik-dev/dakik/gen/dakik/api/v1"
	"github.com/dakik-dev/dakik/internal/api/apierror"
)

var errorPosition = regexp.MustCompile(`(?s)\(line (\d+):(\d+)\): (.*)`)

// withFieldPath turns the line and column in protojson's error into the path of a field. If it cannot, it returns the
// error as it is.
func withFieldPath(request []byte, err error) error {
	match := errorPosition.FindStringSubmatch(err.Error())
	if match == nil {
		return err
	}

	line, _ := strconv.Atoi(match[1])
	column, _ := strconv.Atoi(match[2])

	path := pathAt(request, offsetOf(request, line, column))
	if path == "" {
		return err
	}

	return apierror.Field(apiv1.ErrorReason_ERROR_REASON_MALFORMED_REQUEST, fmt.Sprintf("%.200s", path), "%.200s%s", match[3], remedy(path, match[3]))
}

// remedy says how to write the values whose JSON form differs from what people know from the command line.
func remedy(path, problem string) string {
	switch {
	case path == "update_mask" || path == "updateMask":
		return `; in JSON, a mask is one string of camelCase names, as in "name,scheduleExpr"`
	case strings.Contains(problem, "google.protobuf.Duration"):
		return `; write seconds, as in "90s"`
	case strings.Contains(problem, "google.protobuf.Timestamp"):
		return `; write RFC 3339, as in "2027-03-12T21:15:00Z"`
	default:
		return ""
	}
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
