package command_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/dakik-dev/dakik/internal/automation/command"
)

func TestBuiltInTypesSupersede(t *testing.T) {
	types := command.BuiltIn()

	for _, test := range []struct {
		newer, payload, older, olderPayload string
		want                                bool
	}{
		{"PUMP_STOP", `{}`, "PUMP_START", `{"duration_sec": 5}`, true},
		{"PUMP_START", `{"duration_sec": 5}`, "PUMP_STOP", `{}`, true},
		{"PUMP_START", `{"duration_sec": 5}`, "PUMP_START", `{"duration_sec": 5}`, false},
		{"VALVE_CLOSE", `{"valve":1}`, "VALVE_OPEN", `{"valve": 1, "duration_sec": 5}`, true},
		{"VALVE_OPEN", `{"duration_sec":5,"valve":0}`, "VALVE_CLOSE", `{"valve": 0}`, true},
		{"VALVE_CLOSE", `{"valve":1}`, "VALVE_OPEN", `{"valve": 2, "duration_sec": 5}`, false},
		{"VALVE_OPEN", `{"duration_sec":5,"valve":1}`, "VALVE_OPEN", `{"valve": 1, "duration_sec": 5}`, false},
		{"SET_REGISTER", `{"register":7,"value":1}`, "SET_REGISTER", `{"value": 2, "register": 7}`, true},
		{"SET_REGISTER", `{"register":7,"value":1}`, "SET_REGISTER", `{"value": 1, "register": 8}`, false},
		{"RESTART", `{}`, "PUMP_START", `{"duration_sec": 5}`, false},
		{"PUMP_STOP", `{}`, "a type that is gone", `{}`, false},
	} {
		got := types[test.newer].Supersedes([]byte(test.payload), types[test.older], []byte(test.olderPayload))
		require.Equal(t, test.want, got, "%+v", test)
	}
}

func TestAnAbsentMatchFieldEqualsItsDefault(t *testing.T) {
	for _, test := range []struct{ kind, zero, other, otherInJsonb string }{
		{"int64", `0`, `9007199254740991`, `9007199254740991`},
		{"double", `0`, `1e-7`, `0.0000001`},
		{"bool", `false`, `true`, `true`},
		{"string", `""`, `"\u2028"`, "\"\u2028\""},
		{"bytes", `""`, `"AA=="`, `"AA=="`},
		{"Side", `"LEFT"`, `"RIGHT"`, `"RIGHT"`},
	} {
		dose := compile(t, schemaWith(`name: "DOSE", supersedes: "DOSE", match_field: "key"`,
			"enum Side { LEFT = 0; RIGHT = 1; } "+test.kind+" key = 1;"))
		with := func(value string) []byte { return []byte(`{"key": ` + value + `}`) }
		absent := []byte(`{}`)

		require.True(t, dose.Supersedes(absent, dose, absent), test.kind)
		require.True(t, dose.Supersedes(absent, dose, with(test.zero)), test.kind)
		require.True(t, dose.Supersedes(with(test.zero), dose, absent), test.kind)
		require.True(t, dose.Supersedes(with(test.other), dose, with(test.otherInJsonb)), test.kind)
		require.False(t, dose.Supersedes(absent, dose, with(test.other)), test.kind)
	}
}

func TestATypeWithoutTheMatchFieldMatchesNothing(t *testing.T) {
	dose := compile(t, schemaWith(`name: "DOSE", supersedes: ["PUMP_STOP", "VALVE_CLOSE"], match_field: "valve"`, "int32 valve = 1;"))

	require.False(t, dose.Supersedes([]byte(`{}`), command.BuiltIn()["PUMP_STOP"], []byte(`{}`)))
	require.True(t, dose.Supersedes([]byte(`{}`), command.BuiltIn()["VALVE_CLOSE"], []byte(`{"valve": 0}`)))
}
