package command_test

import (
	"encoding/json"
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/dakik-dev/dakik/internal/automation/command"
)

func TestAScaledDurationIsOneThatTheSchemaAllows(t *testing.T) {
	const bounded = `int32 = {gte: 300, lt: 1000}`

	for _, test := range []struct {
		rule    string
		percent float64
		want    int
	}{
		{bounded, 70, 420},
		{bounded, 10, 300},
		{bounded, 500, 999},
		{`int32 = {in: [111, 444, 600]}`, 70, 444},
		{`cel_expression = "this % 60 == 0"`, 73, 420},
		{`cel_expression = "this * 2 <= 1500"`, 200, 750},
		{`int32.const = 600`, 50, 600},
		{`int32.gte = 0`, 0.01, 1},
		{`int32.gte = 0`, 1e30, 1<<31 - 1},
	} {
		kind, err := command.Compile(t.Context(), `syntax = "proto3";
			import "buf/validate/validate.proto";
			import "dakik/command/v1/options.proto";
			message Mist {
				option (dakik.command.v1.command_type) = {name: "MIST" activity: {duration_field: "seconds" ended_by: "PUMP_STOP"}};
				int32 seconds = 1 [(buf.validate.field).`+test.rule+`];
			}`)
		require.NoError(t, err)

		require.Equal(t, fmt.Sprintf(`{"seconds":%d}`, test.want), string(kind.Scale(json.RawMessage(`{"seconds": 600}`), test.percent)), test)
		require.Nil(t, kind.Scale(json.RawMessage(`{}`), test.percent))
	}
}
