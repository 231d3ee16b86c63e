package broker

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/dakik-dev/dakik/internal/api/convert"
)

func TestAReplyIsReadWhateverItsOutput(t *testing.T) {
	for body, want := range map[string]string{
		`{"run_id": 7, "output": {"litres": 1200, "meter": "A7"}}`:             `{"litres":1200,"meter":"A7"}`,
		`{"data": {"run_id": 7, "output": {"litres": 1}}}`:                     `{"litres":1}`,
		`{"data": {"run_id": 7}, "output": {"litres": 2}}`:                     `{"litres":2}`,
		`{"run_id": 7, "output": {"litres": 3, "kwh": 1e999, "id": "\ud800"}}`: `{"litres":3}`,
		`{"run_id": 7, "output": {"a": NaN, "b": -inf, "c": "NaN \" nan"}}`:    `{"a":null,"b":null,"c":"NaN \" nan"}`,
		`{"run_id": 7, "output": "done"}`:                                      `{}`,
		`{"run_id": 7, "output": [1]}`:                                         `{}`,
		`{"run_id": 7, "output": null}`:                                        `{}`,
	} {
		reply, err := Delivery{Topic: TopicAcks, Body: []byte(body), Address: "pump-1", RunIDField: DefaultRunIDField}.parse()
		require.NoError(t, err, body)
		require.EqualValues(t, 7, reply.RunID)
		require.JSONEq(t, want, convert.JSONText(reply.Output.AsMap()), body)
	}
}
