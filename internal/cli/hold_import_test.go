package cli

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestHoldImportSaysWhatIsLeftToDo(t *testing.T) {
	s, path := newShell(t), filepath.Join(t.TempDir(), "canal.ics")

	importEvent := func(lines string) string {
		require.NoError(t, os.WriteFile(path, []byte("BEGIN:VCALENDAR\nBEGIN:VEVENT\n"+lines+"\nEND:VEVENT\nEND:VCALENDAR\n"), 0o600))

		return s.mustRun("hold import --all --timezone Europe/Istanbul", path).stdout
	}

	require.NotRegexp(t, `Not in the file|Import again`, importEvent("UID:a\nSUMMARY:Cleaning\nDTSTART:20300405"))

	shown := importEvent("UID:b\nSUMMARY:Holiday\nDTSTART:20300501\nRRULE:FREQ=YEARLY")
	require.Regexp(t, `Not in the file: +1 \(kept`, shown)
	require.Regexp(t, `1 +keep +2030-04-05 .* Cleaning`, shown)
	require.Regexp(t, `Import again before: +2031-05-01 00:00:00\+03:00`, shown)
}
