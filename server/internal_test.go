package server

import (
	"context"
	"log/slog"
	"os"
	"regexp"
	"strings"
	"testing"

	"connectrpc.com/connect/v2"
	"github.com/jonboulle/clockwork"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/reflect/protoregistry"

	apiv1 "github.com/dakik-dev/dakik/gen/dakik/api/v1"
	"github.com/dakik-dev/dakik/internal/auth"
	"github.com/dakik-dev/dakik/internal/postgres/postgrestest"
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

func TestAMethodThatNamesNoRolesIsDeniedEvenToAnAdmin(t *testing.T) {
	keys := auth.NewKeys(postgrestest.Open(t, postgrestest.URL(t)), nil, clockwork.NewRealClock())

	secret, err := keys.EnsureAdminKey(t.Context(), "")
	require.NoError(t, err)

	caller, err := keys.Authenticate(t.Context(), secret)
	require.NoError(t, err)

	foreign, err := protoregistry.GlobalFiles.FindDescriptorByName("connectext.grpc.health.v1.Health.Check")
	require.NoError(t, err)

	rule := ruleOf(connect.Spec{Schema: foreign})
	require.False(t, rule.GetAnyone())
	require.ErrorContains(t, permit(caller, "Check", rule), "needs one of the roles")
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

func FuzzPathAt(f *testing.F) {
	f.Add(`{"a": [1, {"b": "c"}], "d": {}}`, 1, 17)
	f.Add("]}\n[", 9, 9)

	f.Fuzz(func(t *testing.T, text string, line, column int) {
		offset := offsetOf([]byte(text), line%100, column%1000)
		require.LessOrEqual(t, offset, len(text))

		if path := pathAt([]byte(text), offset); path != "" {
			require.True(t, strings.ContainsAny(text, `["`), path)
		}
	})
}
