package cli

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestJobImportNamesWhatIsLeftOutAndPrunesIt(t *testing.T) {
	s := newShell(t)
	s.mustRun("job import", sampleJobs)

	const renamed = "device_id,name,schedule_type,schedule,timezone,command\nwell-1,Gece,cron,0 21 * * *,Europe/Istanbul,PUMP_STOP\n"

	s.stdin = strings.NewReader(renamed)
	refused := s.run("job import -")
	require.ErrorContains(t, refused.err, "nothing was imported")
	require.Contains(t, refused.stderr, "jobs/2 (well-1, Akşam durdurma)")
	require.Contains(t, refused.stderr, "--prune")

	s.stdin = strings.NewReader("device_id,name\nwell-1,Akşam durdurma\n")
	kept := s.mustRun("job import -")
	require.Regexp(t, `- +left out +1 +well-1 +Kuzey kuyusu sabah sulaması +0 6 \* \* \*`, kept.stdout)
	require.Contains(t, kept.stderr, "add --prune")
	require.Len(t, s.jobs(), 4)

	s.stdin = strings.NewReader(renamed)
	require.Regexp(t, `Deleted: +1\n`, s.mustRun("job import - --prune").stdout)
	require.Len(t, s.jobs(), 3)
}

func TestJobImportSaysWhenItFallsBackOnUTC(t *testing.T) {
	s := newShell(t)

	const file = "device_id,name,schedule_type,schedule,command\nwell-1,Gece,cron,0 21 * * *,PUMP_STOP\n"

	s.stdin = strings.NewReader(file)
	shown := s.mustRun("job import - --dry-run")
	require.Contains(t, shown.stderr, "are read in UTC")
	require.Contains(t, shown.stderr, "new devices (1): well-1.")

	s.stdin = strings.NewReader(file)
	require.NotContains(t, s.mustRun("job import - --timezone Europe/Istanbul").stderr, "UTC")
	require.Equal(t, "Europe/Istanbul", s.jobs()[0].GetTimezone())
}
