package cli

import (
	"testing"

	"github.com/stretchr/testify/require"

	apiv1 "github.com/dakik-dev/dakik/gen/dakik/api/v1"
)

func TestAuditShowsWhatChanged(t *testing.T) {
	s := newShell(t)
	secret := s.NewKey("night", apiv1.Role_ROLE_OPERATOR).GetSecret()

	s.mustRun(fullJob)
	s.mustRun(`job update 1 --payload {"duration_sec":60} --clear name --api-key`, secret)
	s.mustRun("job delete 1")

	update := s.mustRun("audit --actor night").stdout
	require.Regexp(t, `night +UpdateJob +jobs/1 +command_payload.duration_sec: 120 -> 60\n +name: "North" -> unset\n$`, update)
	require.Len(t, firstColumn(update), 2)

	deletion := s.mustRun("audit --action DeleteJob").stdout
	require.Contains(t, deletion, `deleted device_id="pump-1"`)
	require.Len(t, firstColumn(deletion), 1)

	require.Len(t, firstColumn(s.mustRun("audit --resource jobs/1").stdout), 4)
}

func TestAuditCountsAnUpload(t *testing.T) {
	s := newShell(t)

	s.mustRun("notification roster import ../../docs/samples/roster.csv")
	s.mustRun("notification blocklist import ../../docs/samples/blocklist.csv")
	require.Regexp(t, `ImportBlocklist .* added_count=2\n.*ImportRoster .* people_count=3\n`, s.mustRun("audit").stdout)
}
