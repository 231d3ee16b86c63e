package command_test

import (
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/dakik-dev/dakik/internal/automation/command"
)

func TestTheEmbeddedSourceIsCurrent(t *testing.T) {
	original, err := os.ReadFile("../../../proto/dakik/command/v1/commands.proto")
	require.NoError(t, err)

	embedded, err := os.ReadFile("commands.proto")
	require.NoError(t, err)
	require.Equal(t, string(original), string(embedded), "run make generate")
}

func TestBuiltInTypes(t *testing.T) {
	type traits struct {
		lateness time.Duration
		safe     bool
	}

	found := map[string]traits{}

	for name, commandType := range command.BuiltIn() {
		require.Equal(t, name, commandType.Name)
		require.True(t, commandType.Describe().GetBuiltIn())
		require.NotEmpty(t, commandType.Describe().GetDescription())

		found[name] = traits{commandType.MaxLateness, commandType.Safe}
	}

	require.Equal(t, map[string]traits{
		"PUMP_START":   {lateness: time.Hour},
		"PUMP_STOP":    {safe: true},
		"VALVE_OPEN":   {lateness: time.Hour},
		"VALVE_CLOSE":  {safe: true},
		"SET_REGISTER": {},
		"RESTART":      {lateness: time.Hour},
	}, found)
}

func TestABuiltInSourceIsAModelForANewType(t *testing.T) {
	for name, commandType := range command.BuiltIn() {
		source := commandType.Describe().GetSource()
		requireBadSchema(t, source, name+" is built in")

		source = strings.Replace(source, `name: "`, `name: "MY_`, 1)
		requireBadSchema(t, source, "is taken; rename the message")

		added := compile(t, strings.Replace(source, "\nmessage ", "\nmessage My", 1)).Describe()
		require.Equal(t, "MY_"+name, added.GetName())
		require.Equal(t, commandType.Describe().GetDescription(), added.GetDescription())
		require.False(t, added.GetBuiltIn())
	}
}

func TestGoodBuiltInPayloads(t *testing.T) {
	for _, test := range []struct{ name, given, want string }{
		{"PUMP_START", `{"duration_sec": 1}`, `{"duration_sec":1}`},
		{"PUMP_START", `{"durationSec": "86400"}`, `{"duration_sec":86400}`},
		{"PUMP_STOP", `{}`, `{}`},
		{"VALVE_OPEN", `{"valve": 0, "duration_sec": 60}`, `{"duration_sec":60,"valve":0}`},
		{"VALVE_CLOSE", `{"valve": 3}`, `{"valve":3}`},
		{"SET_REGISTER", `{"register": 0, "value": "-5000000000"}`, `{"register":0,"value":-5000000000}`},
		{"RESTART", `{}`, `{}`},
	} {
		canonical, err := command.BuiltIn()[test.name].Check(payload(t, test.given))
		require.NoError(t, err)
		require.Equal(t, test.want, string(canonical))
	}

	canonical, err := command.BuiltIn()["PUMP_STOP"].Check(nil)
	require.NoError(t, err)
	require.Equal(t, `{}`, string(canonical))
}

func TestBadBuiltInPayloads(t *testing.T) {
	for _, test := range []struct{ name, given, path, message string }{
		{"PUMP_START", `{}`, ".duration_sec", "greater than or equal to 1"},
		{"PUMP_START", `{"durationSec": 86401}`, ".duration_sec", "less than or equal to 86400"},
		{"PUMP_START", `{"duration": 5}`, ".duration", "is unknown; the fields are duration_sec"},
		{"PUMP_STOP", `{"force": true}`, ".force", "no fields are expected"},
		{"VALVE_OPEN", `{"duration_sec": 5}`, ".valve", "required"},
		{"VALVE_OPEN", `{"valve": 1, "duration_sec": 0}`, ".duration_sec", "greater than or equal to 1"},
		{"VALVE_CLOSE", `{"valve": null}`, ".valve", "required"},
		{"VALVE_CLOSE", `{"valve": -1}`, ".valve", "between 0 and 4294967295"},
		{"SET_REGISTER", `{"register": 1}`, ".value", "required"},
		{"SET_REGISTER", `{"value": 1}`, ".register", "required"},
		{"RESTART", `{"delay": null}`, ".delay", "is unknown"},
	} {
		t.Run(test.name+test.given, func(t *testing.T) {
			requireBadPayload(t, command.BuiltIn()[test.name], payload(t, test.given), test.path, test.message)
		})
	}
}
