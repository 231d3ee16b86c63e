//go:build e2e

package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

// runIn runs a program to its end in a folder, with those variables added, and returns what it printed.
func runIn(t *testing.T, folder string, environment []string, program string, args ...string) string {
	t.Helper()

	command := exec.CommandContext(t.Context(), program, args...)
	command.Dir, command.Env = folder, append(os.Environ(), environment...)

	printed, err := command.CombinedOutput()
	require.NoError(t, err, string(printed))

	return string(printed)
}

// newOutsider returns a module of its own whose program is examples/schedule.
func newOutsider(t *testing.T) string {
	t.Helper()

	folder := t.TempDir()
	require.NoError(t, os.CopyFS(folder, os.DirFS("../examples/schedule")))
	runIn(t, folder, nil, "go", "mod", "init", "example.org/outsider")

	return folder
}

func requireOutsiderRuns(t *testing.T, folder string, environment ...string) {
	t.Helper()

	runIn(t, folder, environment, "go", "build", "-mod=mod")

	only := launchServer(t, "--data-dir", t.TempDir(), "--admin-key", adminKey).ready()
	acknowledgeEverything(t, only)

	require.Contains(t, runIn(t, folder, []string{"DAKIK_URL=" + only.url, "DAKIK_API_KEY=" + adminKey}, "./outsider"), "run 1: acknowledged")
}

func TestAnotherModuleUsesTheClient(t *testing.T) {
	t.Parallel()

	checkout, err := filepath.Abs("..")
	require.NoError(t, err)

	folder := newOutsider(t)
	runIn(t, folder, nil, "cp", filepath.Join(checkout, "go.sum"), ".")
	runIn(t, folder, nil, "go", "mod", "edit", "-require=github.com/dakik-dev/dakik@v0.0.0", "-replace=github.com/dakik-dev/dakik="+checkout)

	requireOutsiderRuns(t, folder)
}
