package cli

import (
	"crypto/rand"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"

	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/internal/cli/arg"
)

const doseSource = `syntax = "proto3";
import "buf/validate/validate.proto";
import "dakik/command/v1/options.proto";

// Suya gübre katar.
message Dose {
	option (dakik.command.v1.command_type) = {name: "DOSE"};

	// How much.
	double litres = 1 [(buf.validate.field).double = {gt: 0, lte: 50}];
}
`

func saveDose(t *testing.T, as encoding.Encoding) string {
	t.Helper()

	content, err := as.NewEncoder().Bytes([]byte(doseSource))
	require.NoError(t, err)

	path := filepath.Join(t.TempDir(), "dose.proto")
	require.NoError(t, os.WriteFile(path, content, 0o600))

	return path
}

func TestPutAndShowACommandType(t *testing.T) {
	s := newShell(t)

	s.mustRun("command-type put --dry-run", saveDose(t, unicode.UTF8))
	s.requireError("no command type", "command-type get DOSE")

	s.stdin = strings.NewReader(doseSource)
	s.mustRun("command-type put -")
	s.mustRun(`run send --device pump-1 --command DOSE --payload {"litres":1.5}`)

	require.Regexp(t, `DOSE +litres +no +Suya gübre katar`, s.mustRun("command-type list").stdout)
	require.Regexp(t, `litres +number +yes +> 0, <= 50 +How much`, s.mustRun("command-type get dose").stdout)
	require.Equal(t, doseSource, s.mustRun("command-type get DOSE --source").stdout)
}

func TestPutHonoursAByteOrderMark(t *testing.T) {
	s := newShell(t)

	for _, as := range []encoding.Encoding{
		unicode.UTF8BOM, unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), unicode.UTF16(unicode.BigEndian, unicode.UseBOM),
	} {
		response := decode(t, s.mustRun("command-type put --json", saveDose(t, as)).stdout, &automationv1.PutCommandTypeResponse{})
		require.Equal(t, doseSource, response.GetCommandType().GetSource())
	}
}

func TestPutRefusesBadFiles(t *testing.T) {
	s := newShell(t)

	s.requireError("save it as UTF-8", "command-type put", saveDose(t, charmap.Windows1254))
	s.requireError("cannot read", "command-type put", filepath.Join(t.TempDir(), "missing.proto"))
	s.requireError("cannot read", "command-type put", t.TempDir())

	s.stdin = strings.NewReader("message {")
	s.requireError("source", "command-type put -")

	s.stdin = strings.NewReader("\ufeff// g\xfcbre")
	s.requireError("save it as UTF-8", "command-type put -")

	// This input never ends.
	s.stdin = rand.Reader
	s.requireError("larger than 64 KiB", "command-type put -")

	s.stdin = strings.NewReader(doseSource + strings.Repeat(" ", arg.MaxSourceBytes-len(doseSource)))
	s.mustRun("command-type put -")
}
