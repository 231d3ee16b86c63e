package command_test

import (
	"testing"

	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/types/known/structpb"

	apiv1 "github.com/dakik-dev/dakik/gen/dakik/api/v1"
	"github.com/dakik-dev/dakik/internal/api/apierror"
	"github.com/dakik-dev/dakik/internal/automation/command"
)

const header = `syntax = "proto3";
import "buf/validate/validate.proto";
import "dakik/command/v1/options.proto";
`

// schema returns the source of the type DOSE. Its body starts on line 6.
func schema(body string) string {
	return schemaWith(`name: "DOSE"`, body)
}

func schemaWith(options, body string) string {
	return header + "message Dose {\noption (dakik.command.v1.command_type) = {" + options + "};\n" + body + "\n}\n"
}

func compile(tb testing.TB, source string) *command.Type {
	tb.Helper()

	commandType, err := command.Compile(tb.Context(), source)
	require.NoError(tb, err)

	return commandType
}

func payload(tb testing.TB, text string) *structpb.Struct {
	tb.Helper()

	var parsed structpb.Struct
	require.NoError(tb, protojson.Unmarshal([]byte(text), &parsed))

	return &parsed
}

// violation returns an error's first violation.
func violation(t require.TestingT, err error, reason apiv1.ErrorReason) *apiv1.FieldViolation {
	var apiErr *apierror.Error

	require.ErrorAs(t, err, &apiErr)
	require.Equal(t, reason, apiErr.Reason)
	require.NotEmpty(t, apiErr.Violations)

	return apiErr.Violations[0]
}

func requireBadSchema(t *testing.T, source, message string) {
	t.Helper()

	_, err := command.Compile(t.Context(), source)
	first := violation(t, err, apiv1.ErrorReason_ERROR_REASON_INVALID_SCHEMA)
	require.Equal(t, "source", first.GetField())
	require.Contains(t, first.GetMessage(), message)
}

// requireBadPayload takes the path from below command_payload.
func requireBadPayload(t *testing.T, commandType *command.Type, given *structpb.Struct, path, message string) {
	t.Helper()

	_, err := commandType.Check(given)
	first := violation(t, err, apiv1.ErrorReason_ERROR_REASON_INVALID_PAYLOAD)
	require.Equal(t, "command_payload"+path, first.GetField())
	require.Contains(t, first.GetMessage(), message)
}
