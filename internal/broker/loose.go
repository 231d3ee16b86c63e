package broker

import (
	"bytes"
	"encoding/json"
	"strconv"
	"strings"
)

// loose is any JSON value as text: a string without its quotes, null as nothing, and the rest as it was written.
type loose string

func (l *loose) UnmarshalJSON(text []byte) error {
	switch {
	case string(text) == "null":
		text = nil
	case text[0] == '"' && bytes.IndexByte(text, '\\') >= 0:
		return json.Unmarshal(text, (*string)(l))
	case text[0] == '"':
		text = text[1 : len(text)-1]
	}

	*l = loose(strings.ToValidUTF8(string(text), "\uFFFD"))

	return nil
}

// count reads a whole number that is not negative, even from a producer that has only floats.
func (l loose) count() (int64, bool) {
	number, err := strconv.ParseUint(strings.TrimSuffix(string(l), ".0"), 10, 63)

	return int64(number), err == nil
}

func (l loose) yes() bool {
	return l == "1" || strings.EqualFold(string(l), "true")
}

// blank allows for producers that cannot write null.
func (l loose) blank() bool {
	return l == "" || l == "0" || l == "false" || l == "[]"
}

// replyError is an object, or just a message.
type replyError struct {
	Code      loose `json:"code"`
	Message   loose `json:"message"`
	Permanent loose `json:"permanent"`
}

func (e *replyError) UnmarshalJSON(text []byte) error {
	if text[0] != '{' {
		return e.Message.UnmarshalJSON(text)
	}

	type plain replyError

	return json.Unmarshal(text, (*plain)(e))
}

func (e *replyError) empty() bool {
	return e.Code.blank() && e.Message.blank()
}
