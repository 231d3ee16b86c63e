package server

import (
	"context"
	"log/slog"
	"os"
	"regexp"
	"strings"
	"testing"

	"connectrpc.com/connect/v2"
	"github.com/stretchr/testify/require"

	apiv1 "github.com/dakik-dev/dakik/gen/dakik/api/v1"
)

func TestEveryReasonHasTheCodeThatTheContractNames(t *testing.T) {
	contract, err := os.ReadFile("../proto/dakik/api/v1/error.proto")
	require.NoError(t, err)

	promises := regexp.MustCompile("(?s)// `(\\w+)`:.*?(ERROR_REASON_\\w+) =").FindAllStringSubmatch(string(contract), -1)
	require.Len(t, promises, len(apiv1.ErrorReason_name)-1)

	for _, promise := range promises {
		require.Equal(t, promise[1], codes[apiv1.ErrorReason(apiv1.ErrorReason_value[promise[2]])].String(), promise[2])
	}
}

func TestAPanicIsAnInternalErrorThatOnlyTheLogExplains(t *testing.T) {
	var log strings.Builder

	handler := mapErrors(slog.New(slog.NewTextHandler(&log, nil)))(
		func(context.Context, connect.Spec, connect.ServerStream) error { panic("the inside story") })

	err := handler(t.Context(), connect.Spec{}, nil)
	require.Equal(t, connect.CodeInternal, connect.CodeOf(err))
	require.NotContains(t, err.Error(), "inside story")
	require.Contains(t, log.String(), "inside story")
}
