package cli

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
)

const sampleDevices = "../../docs/samples/devices.csv"

func TestDeviceUpdateChangesOnlyWhatItsFlagsName(t *testing.T) {
	s := newShell(t)
	get := func() *automationv1.Device {
		return decode(t, s.mustRun("device get pump --json").stdout, &automationv1.GetDeviceResponse{}).GetDevice()
	}

	s.mustRun("device create pump --dry-run")
	s.requireError("no device", "device get pump")
	s.requireError("decimal points", "device create pump --location 38,41")
	s.requireError("decimal points", "device create pump --location 38,41,27,12")

	created := s.mustRun("device create pump --name Kuzey --label farm=north,crop=fig --timezone Europe/Istanbul --location=-33.5,18.25")
	require.Regexp(t, `Location: +-33.5,18.25\n`, created.stdout)

	s.mustRun("device update pump --address A2 --label well=w07 --remove-label crop --clear location")
	requireFields(t, `{"name": "Kuzey", "address": "A2", "labels": {"farm": "north", "well": "w07"}, "timezone": "Europe/Istanbul"}`, get())
	require.Nil(t, get().GetLocation())

	require.Regexp(t, `Max silence: +1h30m\n`, s.mustRun("device update pump --max-silence 90m").stdout)
	require.NotContains(t, s.mustRun("device update pump --clear max-silence").stdout, "silence")

	s.requireError("at least one flag", "device update pump")
	s.requireError(`no label "crop"`, "device update pump --remove-label crop")
	s.requireError("has changed", "device retire pump --etag 1")

	require.Regexp(t, `State: +retired\n`, s.mustRun("device retire pump").stdout)
	require.Regexp(t, `State: +in service\n`, s.mustRun("device update pump --clear retired").stdout)
}

func TestDeviceListShowsWhatIsRunningAndWhoIsSilent(t *testing.T) {
	s := newShell(t)
	s.mustRun("device import", sampleDevices)
	s.mustRun(`run send --device well-1 --command PUMP_START --payload {"duration_sec":600}`)
	s.Dispatch()
	require.Contains(t, s.mustRun("device list --running").stdout, "PUMP_START (unconfirmed)")

	s.reportResult(s.runs()[0].GetId(), nil)
	require.Contains(t, s.mustRun("device get well-1").stdout, "from 2027-03-01 08:59:00+03:00 until 2027-03-01 09:09:00+03:00")

	for flags, want := range map[string][]string{
		"--running":                       {"well-1"},
		"--no-running --label farm=north": {"well-2"},
		"--silent-for 1h":                 {"valve-7", "valve-8", "well-2"},
		"--search zeytin --no-retired":    {"valve-8"},
	} {
		require.Equal(t, want, firstColumn(s.mustRun("device list "+flags).stdout), flags)
	}

	s.requireError("well-1 was not retired: it has PUMP_START on", "device retire well-1")
	require.Regexp(t, `State: +in service\n`, s.mustRun("device get well-1").stdout)
	require.Regexp(t, `State: +retired\n`, s.mustRun("device retire well-1 --force").stdout)
	s.mustRun("device retire well-1")
}

func TestDeviceImportSaysAWrongEncodingOnce(t *testing.T) {
	path := filepath.Join(t.TempDir(), "excel.csv")
	require.NoError(t, os.WriteFile(path, []byte("id;name\na;G\xfcney\nb;Ba\xf0\n"), 0o600))

	refused := newShell(t).run("device import", path)
	require.Regexp(t, `^To fix: .*--encoding windows-1254.*\n$`, refused.stderr)
	require.ErrorContains(t, refused.err, "bad rows: 2, from row 2")
}

func TestDeviceImportAndExport(t *testing.T) {
	s := newShell(t)

	shown := s.mustRun("device import --dry-run", sampleDevices)
	require.Contains(t, shown.stdout, "crop=grape, farm=north, well=w07; address 400000011D081B70")
	require.NotContains(t, shown.stderr, "Ignored")

	_, etag, _ := strings.Cut(shown.stdout, "Etag:")
	require.Regexp(t, `Created: +4\n`, s.mustRun("device import --etag "+etag, sampleDevices).stdout)

	path := filepath.Join(t.TempDir(), "devices.csv")
	s.mustRun("device export --label farm=north --separator semicolon -o", path)
	require.Regexp(t, `Unchanged: +2\n`, s.mustRun("device import", path).stdout)

	s.stdin = strings.NewReader("id,address\nwell-1,400000011D081B71\n")
	require.Contains(t, s.run("device import -").stderr, "device well-2 has the address")
}
