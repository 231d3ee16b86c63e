package command_test

import (
	"testing"

	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/encoding/prototext"

	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/internal/automation/command"
)

func TestDescribeAType(t *testing.T) {
	valveOpen := command.BuiltIn()["VALVE_OPEN"]

	// Changing one description leaves the next alone.
	valveOpen.Describe().GetSupersedes()[0] = "CHANGED"

	described := valveOpen.Describe()
	require.Contains(t, described.GetSource(), "// Opens a valve.\nmessage ValveOpen {")

	want := &automationv1.CommandType{}
	require.NoError(t, prototext.Unmarshal([]byte(`
		name: "VALVE_OPEN" description: "Opens a valve." built_in: true
		max_lateness {seconds: 3600} supersedes: "VALVE_CLOSE" match_field: "valve"
		activity {duration_field: "duration_sec" ended_by: "VALVE_CLOSE" ends_after: "PUMP_START"}
		fields {
			name: "valve" description: "The valve's number on the device."
			kind: PAYLOAD_FIELD_KIND_INTEGER required: true minimum: 0
		}
		fields {
			name: "duration_sec" description: "How long the valve stays open, in seconds."
			kind: PAYLOAD_FIELD_KIND_INTEGER required: true minimum: 1 maximum: 86400
		}`), want))

	described.Source = ""
	require.Equal(t, prototext.Format(want), prototext.Format(described))

	require.Nil(t, command.BuiltIn()["PUMP_STOP"].Describe().GetMaxLateness())
	require.True(t, command.BuiltIn()["PUMP_STOP"].Describe().GetSafe())
}

func TestDescribeAField(t *testing.T) {
	const declarations = "enum E { A = 0; B = 1; C = 2; } message M { bool on = 1 [(buf.validate.field).required = true]; }"

	for _, test := range []struct{ fieldType, rules, kind, rest string }{
		{"bool", ``, "BOOLEAN", ``},
		{"bytes", `bytes: {max_len: 4}`, "BYTES", ``},
		{"sint64", `sint64: {gt: -1, lt: 5}`, "INTEGER", `minimum: -1 exclusive_minimum: true maximum: 5 exclusive_maximum: true`},
		{"int32", `int32: {const: 3}`, "INTEGER", `required: true minimum: 3 maximum: 3`},
		{"int32", `int32: {lt: 5, gt: 10}`, "INTEGER", ``},
		{"int32", `int32: {gte: 1}, ignore: IGNORE_IF_ZERO_VALUE`, "INTEGER", `minimum: 1`},
		{"optional float", `float: {gte: 0.1, lte: inf}`, "NUMBER", `minimum: 0.1`},
		{"string", `string: {min_len: 1, max_len: 8, pattern: "^a"}`, "STRING", `required: true min_length: 1 max_length: 8 pattern: "^a"`},
		{"optional string", `string: {len: 2, in: ["ab", "cd"]}`, "STRING", `min_length: 2 max_length: 2 choices: ["ab", "cd"]`},
		{"optional string", `string: {const: "a"}`, "STRING", `choices: "a"`},
		{"E", ``, "ENUM", `choices: ["A", "B", "C"]`},
		{"E", `enum: {not_in: 0}`, "ENUM", `required: true choices: ["B", "C"]`},
		{"E", `enum: {in: [0, 2]}`, "ENUM", `choices: ["A", "C"]`},
		{"optional E", `enum: {const: 1}`, "ENUM", `choices: "B"`},
		{"M", ``, "OBJECT", `fields {name: "on" kind: PAYLOAD_FIELD_KIND_BOOLEAN required: true}`},
		{
			"repeated int32", `repeated: {min_items: 1, max_items: 4, items: {int32: {lte: 9}}}`,
			"INTEGER", `repeated: true required: true min_items: 1 max_items: 4 maximum: 9`,
		},
		{
			"map<string, double>", `map: {max_pairs: 3, values: {double: {gte: 0}}}`,
			"MAP", `max_items: 3 fields {name: "value" kind: PAYLOAD_FIELD_KIND_NUMBER minimum: 0}`,
		},
	} {
		t.Run(test.fieldType+" "+test.rules, func(t *testing.T) {
			dose := compile(t, schema(declarations+test.fieldType+" field = 1 [(buf.validate.field) = {"+test.rules+"}];"))

			want := &automationv1.PayloadField{}
			require.NoError(t, prototext.Unmarshal([]byte(`name: "field" kind: PAYLOAD_FIELD_KIND_`+test.kind+" "+test.rest), want))
			require.Equal(t, prototext.Format(want), prototext.Format(dose.Describe().GetFields()[0]))
		})
	}
}
