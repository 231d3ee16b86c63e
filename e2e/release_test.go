//go:build e2e && release

package e2e

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"
)

// These tests compile the whole program anew, so they are left to make release-check.

func requireDemoRunsElsewhere(t *testing.T, program, version string) {
	t.Helper()
	t.Chdir(t.TempDir())

	require.Contains(t, runIn(t, ".", nil, program, "version"), version)

	demo := launchProgram(t, os.Environ(), program, "demo", "--for", "0")
	demo.await(`(?s) scheduled .* queued .* retried .* acked `)
	demo.await(`(?s) enabled .* approved .* finished `)

	_, page := fetch(t, demo.await(`DAKIK_URL=(\S+) `))
	require.Contains(t, string(page), "<script")

	demo.signal(syscall.SIGINT)
	require.NoError(t, demo.wait())
}

func TestReleaseBinaryMatchesItsChecksumAndRunsTheDemo(t *testing.T) {
	runIn(t, "../dist", nil, "shasum", "--algorithm", "256", "--check", "SHA256SUMS")

	suffix := "-" + runtime.GOOS + "-" + runtime.GOARCH

	paths, err := filepath.Glob("../dist/dakik-*" + suffix)
	require.NoError(t, err)
	require.Len(t, paths, 1)

	program := filepath.Join(t.TempDir(), "dakik")
	runIn(t, ".", nil, "cp", paths[0], program)

	requireDemoRunsElsewhere(t, program, "dakik "+strings.TrimSuffix(strings.TrimPrefix(filepath.Base(paths[0]), "dakik-"), suffix)+"\n")
}

func TestReleaseCommitIsInstalledAndImportedFromGit(t *testing.T) {
	const module = "github.com/dakik-dev/dakik"

	checkout := strings.TrimSpace(runIn(t, ".", nil, "git", "rev-parse", "--show-toplevel"))
	commit := strings.TrimSpace(runIn(t, ".", nil, "git", "rev-parse", "HEAD"))
	folder := t.TempDir()

	// Git fetches the module from this checkout, and may use no network.
	environment := []string{
		"GOBIN=" + folder, "GOPRIVATE=github.com/dakik-dev", "GIT_ALLOW_PROTOCOL=file",
		"GIT_CONFIG_COUNT=1", "GIT_CONFIG_KEY_0=url.file://" + checkout + ".insteadOf", "GIT_CONFIG_VALUE_0=https://" + module,
	}

	outsider := newOutsider(t)
	runIn(t, outsider, environment, "go", "get", module+"@"+commit)
	requireOutsiderRuns(t, outsider, environment...)

	runIn(t, folder, environment, "go", "install", module+"/cmd/dakik@"+commit)
	requireDemoRunsElsewhere(t, filepath.Join(folder, "dakik"), "dakik v")
}
