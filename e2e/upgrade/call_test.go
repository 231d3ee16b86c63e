//go:build upgrade

package upgrade

import (
	"context"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/types/known/structpb"
)

// waitTimeout is long because only a failing test waits it out.
const waitTimeout = time.Minute

// call makes a call that must succeed.
func call[Request, Response any](t *testing.T, method func(context.Context, Request) (Response, error), request Request) Response {
	t.Helper()

	ctx, cancel := context.WithTimeout(t.Context(), waitTimeout)
	defer cancel()

	response, err := method(ctx, request)
	require.NoError(t, err, "%T", request)

	return response
}

// waitFor reads a value until it is as wanted, and returns it. Unlike require.Eventually it stays on the test's
// goroutine, so get may fail the test.
func waitFor[Value any](t *testing.T, what string, get func() Value, wanted func(Value) bool) Value {
	t.Helper()

	timeout, tick := time.After(waitTimeout), time.Tick(25*time.Millisecond)

	for {
		value := get()
		if wanted(value) {
			return value
		}

		select {
		case <-tick:
		case <-timeout:
			t.Fatalf("timed out waiting until %s; last saw: %v", what, value)
		}
	}
}

func waitUntil(t *testing.T, what string, condition func() bool) {
	t.Helper()
	waitFor(t, what, condition, func(met bool) bool { return met })
}

func jsonObject(t *testing.T, text string) *structpb.Struct {
	t.Helper()

	object := &structpb.Struct{}
	require.NoError(t, object.UnmarshalJSON([]byte(text)))

	return object
}

func requireJSON(t *testing.T, expected string, actual *structpb.Struct) {
	t.Helper()
	require.Equal(t, jsonObject(t, expected).AsMap(), actual.AsMap())
}
