package cli

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
)

func TestHoldThatStartsLater(t *testing.T) {
	s := newShell(t)

	shown := s.mustRun("hold create --all --stop --reason canal --from 2030-04-05 --until 2030-04-09 --timezone Europe/Istanbul")
	require.Regexp(t, `State: +upcoming`, shown.stdout)
	requireFields(t, `{"starts_at": "2030-04-04T21:00:00Z", "until": "2030-04-09T21:00:00Z"}`, s.holds()[0])
	require.Contains(t, s.mustRun("hold list").stdout, "upcoming")

	s.mustRun("hold create --all --reason repair --starts-at 2030-05-01T08:00:00Z --for 6h")
	requireFields(t, `{"until": "2030-05-01T14:00:00Z"}`, s.holds()[0])

	s.requireError("no device can confirm it before", "hold get 1 --wait")
	s.requireError("--wait cannot go with --from", "hold create --all --stop --reason canal --from 2030-05-01T08:00:00Z --wait")
	s.requireError("give --timezone", "hold create --all --reason canal --from 2030-05-01")
	require.Regexp(t, `State: +released`, s.mustRun("hold release 1").stdout)
}

func TestHoldImport(t *testing.T) {
	s, path := newShell(t), filepath.Join(t.TempDir(), "canal.ics")
	require.NoError(t, os.WriteFile(path,
		[]byte("BEGIN:VCALENDAR\nBEGIN:VEVENT\nUID:a\nSUMMARY:Cleaning\nDTSTART:20300405\nEND:VEVENT\nEND:VCALENDAR\n"), 0o600))

	s.requireError("say what the hold covers", "hold import", path)
	s.requireError("in which time zone", "hold import --all", path)

	const line = "hold import --all --stop --timezone Europe/Istanbul"

	require.Regexp(t, `create +2030-04-05 00:00:00\+03:00 +2030-04-06 00:00:00\+03:00 +Cleaning`, s.mustRun(line+" --dry-run", path).stdout)
	require.Empty(t, s.holds())

	s.mustRun(line, path)
	requireFields(t, `{"reason": "Cleaning", "stop": true, "command_type": "PUMP_STOP", "upcoming": true}`, s.holds()[0])
	require.Regexp(t, `Already there: +1`, s.mustRun(line, path).stdout)
}

func TestAdjustmentFromCreationToDeletion(t *testing.T) {
	s := newShell(t)

	s.requireError("say what the adjustment applies to", "adjustment create --name September --percent 70")
	s.requireError("no device or job has the label crop=peach", "adjustment create --name September --percent 70 --label crop=peach")
	s.mustRun("adjustment create --name September --percent 70 --all --from 2030-09-01 --until 2030-09-30 --timezone Europe/Istanbul")

	requireFields(t, `{"name": "September", "percent": 70, "starts_at": "2030-08-31T21:00:00Z", "until": "2030-09-30T21:00:00Z"}`,
		decode(t, s.mustRun("adjustment list --json").stdout, &automationv1.ListAdjustmentsResponse{}).GetAdjustments()[0])
	require.Equal(t, []string{"1"}, firstColumn(s.mustRun("adjustment list").stdout))

	s.mustRun("adjustment delete 1")
	s.requireError("no adjustment with id 1", "adjustment delete 1")
}
