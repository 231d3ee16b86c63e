package main

import (
	"testing"

	"github.com/stretchr/testify/require"

	adminv1 "github.com/dakik-dev/dakik/gen/dakik/admin/v1"
	apiv1 "github.com/dakik-dev/dakik/gen/dakik/api/v1"
)

func TestAuditShowsWhatChanged(t *testing.T) {
	s := newShell(t)
	secret := s.NewKey("night", apiv1.Role_ROLE_OPERATOR).GetSecret()

	s.do(fullJob)
	s.do(`job update 1 --payload {"duration_sec":60} --clear name --api-key`, secret)
	s.do("job delete 1")

	update := s.do("audit --actor night").stdout
	require.Regexp(t, `night +UpdateJob +jobs/1 +command_payload.duration_sec: 120 -> 60\n +name: "North" -> unset\n$`, update)
	require.Len(t, column(update), 2)

	deletion := s.do("audit --action DeleteJob").stdout
	require.Contains(t, deletion, `deleted device_id="pump-1"`)
	require.Len(t, column(deletion), 1)

	require.Len(t, column(s.do("audit --resource jobs/1").stdout), 4)
}

func TestAuditCountsAnUploadAndCallsNoExportCreated(t *testing.T) {
	s := newShell(t)

	s.do("notification roster import ../../docs/samples/roster.csv")
	s.do("notification blocklist import ../../docs/samples/blocklist.csv")
	require.Regexp(t, `ImportBlocklist .* added_count=2\n.*ImportRoster .* people_count=3\n`, s.do("audit").stdout)

	require.Equal(t, []string{"-"}, changes(&adminv1.AuditEntry{Action: "ExportRecipients"}))
}
