package client_test

import (
	"context"
	"math"
	"testing"

	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/dakik-dev/dakik/client"
	workflowv1 "github.com/dakik-dev/dakik/gen/dakik/workflow/v1"
)

type meter struct {
	Units  int64 `json:"units"`
	Serial int64 `json:"serial,string"`
}

func object(t *testing.T, fields map[string]any) *structpb.Struct {
	t.Helper()

	made, err := structpb.NewStruct(fields)
	require.NoError(t, err)

	return made
}

func requirePermanent(t *testing.T, code string, err error) {
	t.Helper()

	var failure *client.Failure

	require.ErrorAs(t, err, &failure)
	require.Equal(t, code, failure.Code)
	require.True(t, failure.Permanent)
}

func TestTypedDecodesTheInput(t *testing.T) {
	echo := client.Typed(func(_ context.Context, _ *workflowv1.Task, input meter) (meter, error) { return input, nil })

	input := object(t, map[string]any{"units": 1e15, "serial": "9007199254740993", "other": true})
	output, err := echo(t.Context(), &workflowv1.Task{Input: input})
	require.NoError(t, err)
	require.Equal(t, map[string]any{"units": 1e15, "serial": "9007199254740993"}, output.AsMap())

	_, err = echo(t.Context(), &workflowv1.Task{})
	require.NoError(t, err)

	_, err = echo(t.Context(), &workflowv1.Task{Input: object(t, map[string]any{"units": "many"})})
	requirePermanent(t, "UNREADABLE_INPUT", err)
	require.ErrorContains(t, err, "units")
}

func TestTypedWantsAnObjectOrNull(t *testing.T) {
	call := func(output any) error {
		_, err := client.Typed(func(context.Context, *workflowv1.Task, struct{}) (any, error) { return output, nil })(t.Context(), nil)

		return err
	}

	for _, output := range []any{nil, struct{}{}, (*meter)(nil)} {
		require.NoError(t, call(output))
	}

	for _, output := range []any{7, "text", []int{1}, map[string]any{"ratio": math.NaN()}, func() {}} {
		requirePermanent(t, "INVALID_OUTPUT", call(output))
	}
}

func TestOutputTellsMissingFromUnreadable(t *testing.T) {
	task := &workflowv1.Task{Outputs: object(t, map[string]any{"read": map[string]any{"units": 3}})}

	read, found, err := client.Output[meter](task, "read")
	require.NoError(t, err)
	require.True(t, found)
	require.Equal(t, meter{Units: 3}, read)

	_, found, err = client.Output[meter](task, "skipped")
	require.NoError(t, err)
	require.False(t, found)

	_, _, err = client.Output[string](task, "read")
	requirePermanent(t, "UNREADABLE_OUTPUT", err)
}
