package admincmd

import (
	"testing"

	"github.com/stretchr/testify/require"

	adminv1 "github.com/dakik-dev/dakik/gen/dakik/admin/v1"
)

func TestAnExportIsNotCalledCreated(t *testing.T) {
	require.Equal(t, []string{"-"}, changes(&adminv1.AuditEntry{Action: "ExportRecipients"}))
}
