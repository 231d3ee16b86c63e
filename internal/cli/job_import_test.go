package cli

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

const (
	sampleJobs = "../../docs/samples/jobs.csv"
	jobCases   = "../../internal/automation/testdata/jobs/"
)

func TestJobImportShowsWhatItWouldDoAndThenDoesIt(t *testing.T) {
	s := newShell(t)

	shown := s.mustRun("job import --dry-run", sampleJobs)
	require.Contains(t, shown.stdout, "Kuzey kuyusu sabah sulaması")
	require.Regexp(t, `Created: +4\n`, shown.stdout)
	require.Contains(t, shown.stderr, "nothing was changed")
	require.Empty(t, s.jobs())

	_, etag, _ := strings.Cut(shown.stdout, "Etag:")
	s.requireError("since the dry run", "job import --etag 0", sampleJobs)
	s.mustRun("job import --etag "+etag, sampleJobs)
	require.Len(t, s.jobs(), 4)

	s.stdin = strings.NewReader("device_id,name,priority,Note\nwell-1,Akşam durdurma,2,x\n")
	changed := s.mustRun("job import -")
	require.Contains(t, changed.stdout, "priority: 1 → 2")
	require.Contains(t, changed.stderr, `"Note"`)
}

func TestJobImportNamesEveryBadRowAndTheEncoding(t *testing.T) {
	s := newShell(t)

	refused := s.run("job import", jobCases+"two-bad-rows.csv")
	require.ErrorContains(t, refused.err, "nothing was imported")
	require.Contains(t, refused.stderr, "row 3, column schedule_expr")
	require.Contains(t, refused.stderr, "row 4, column device_id")

	refused = s.run("job import", jobCases+"excel-windows-1254.csv")
	require.Error(t, refused.err)
	require.Contains(t, refused.stderr, "--encoding windows-1254")
	require.Empty(t, s.jobs())

	s.mustRun("job import --encoding windows-1254", jobCases+"excel-windows-1254.csv")
	require.Equal(t, "Şeftali bahçesi vanası", s.jobs()[2].GetName())
}

func TestJobImportTellsOfALargeFilesProgress(t *testing.T) {
	s := newShell(t)

	file := []byte("device_id,name,schedule_type,schedule_expr,command_type\n")
	for i := range 10_001 {
		file = fmt.Appendf(file, "d%d,,interval,1h,RESTART\n", i)
	}

	s.stdin = strings.NewReader(string(file))
	shown := s.mustRun("job import - --dry-run")
	require.Contains(t, shown.stderr, "checking: 0 of 10001 rows\nchecking: 10000 of 10001 rows\n")
	require.Contains(t, shown.stdout, "and 9901 more")
}

func TestExportsOfJobsAndRuns(t *testing.T) {
	s := newShell(t)
	s.mustRun("job import", sampleJobs)

	path := filepath.Join(t.TempDir(), "jobs.csv")
	s.mustRun("job export --label farm=north --separator semicolon -o", path)

	file, err := os.ReadFile(path)
	require.NoError(t, err)
	require.Contains(t, string(file), "well-1;Akşam durdurma;cron")
	require.Regexp(t, `Unchanged: +2\n`, s.mustRun("job import", path).stdout)

	s.Advance(12*time.Hour + time.Minute)
	require.Contains(t, s.mustRun("run export --device well-1 --timezone Europe/Istanbul").stdout, "PUMP_STOP,,2027-03-01T21:00:00+03:00,scheduled,sent")
	require.NotContains(t, s.mustRun("run export --faults").stdout, "PUMP_STOP")
}
