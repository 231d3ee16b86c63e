package broker

import (
	"bytes"
	"cmp"
	"encoding/json"
	"regexp"
	"strconv"
	"strings"

	"google.golang.org/protobuf/types/known/structpb"
)

// lenientString is any JSON value as text: a string without its quotes, null as nothing, and the rest as it was written.
type lenientString string

func (s *lenientString) UnmarshalJSON(text []byte) error {
	switch {
	case string(text) == "null":
		text = nil
	case text[0] == '"' && bytes.IndexByte(text, '\\') >= 0:
		return json.Unmarshal(text, (*string)(s))
	case text[0] == '"':
		text = text[1 : len(text)-1]
	}

	*s = lenientString(strings.ToValidUTF8(string(text), "\uFFFD"))

	return nil
}

// wholeNumber reads a whole number that is not negative, even from a producer that has only floats.
func (s lenientString) wholeNumber() (int64, bool) {
	number, err := strconv.ParseUint(strings.TrimSuffix(string(s), ".0"), 10, 63)

	return int64(number), err == nil
}

func (s lenientString) isTrue() bool {
	return s == "1" || strings.EqualFold(string(s), "true")
}

// isBlank allows for producers that cannot write null.
func (s lenientString) isBlank() bool {
	return s == "" || s == "0" || s == "false" || s == "[]"
}

// lenientOutput is the members of an object that can be read. Anything else is no output, and no reason to lose a result.
type lenientOutput struct{ Struct *structpb.Struct }

func (o *lenientOutput) UnmarshalJSON(text []byte) error {
	var members map[string]json.RawMessage

	_ = json.Unmarshal(text, &members)

	for name, member := range members {
		if value := (&structpb.Value{}); value.UnmarshalJSON(member) == nil {
			o.Struct = cmp.Or(o.Struct, &structpb.Struct{Fields: map[string]*structpb.Value{}})
			o.Struct.Fields[name] = value
		}
	}

	return nil
}

var stringOrNaN = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|:\s*[-+]?(?i:nan|inf(?:inity)?)\b`)

// withoutNaN puts null for the NaN and Infinity that Python and printf write when a sensor has failed.
func withoutNaN(body []byte) []byte {
	return stringOrNaN.ReplaceAllFunc(body, func(found []byte) []byte {
		if found[0] == '"' {
			return found
		}

		return []byte(":null")
	})
}

// replyError is an object, or just a message.
type replyError struct {
	Code      lenientString `json:"code"`
	Message   lenientString `json:"message"`
	Permanent lenientString `json:"permanent"`
}

func (e *replyError) UnmarshalJSON(text []byte) error {
	if text[0] != '{' {
		return e.Message.UnmarshalJSON(text)
	}

	type plain replyError

	return json.Unmarshal(text, (*plain)(e))
}

func (e *replyError) isEmpty() bool {
	return e.Code.isBlank() && e.Message.isBlank()
}
