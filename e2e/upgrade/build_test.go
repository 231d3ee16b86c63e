//go:build upgrade

package upgrade

import (
	"context"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// releasedCommit is the release that users upgrade from.
const releasedCommit = "a13c223"

const repository = "../.."

// These outlive the test, so that go build finds the binaries up to date the next time.
var (
	buildDir       = filepath.Join(repository, ".tools", "upgrade")
	releasedSource = filepath.Join(buildDir, releasedCommit, "source")
	releasedBin    = filepath.Join(buildDir, releasedCommit, "bin")
	todaysBin      = filepath.Join(buildDir, "today")
)

func TestMain(m *testing.M) {
	for _, step := range []func() error{extractReleased, buildReleased, buildToday, loadReleasedContract} {
		if err := step(); err != nil {
			log.Fatal(err)
		}
	}

	m.Run()
}

func extractReleased() error {
	if _, err := os.Stat(releasedSource); err == nil {
		return nil
	}

	if err := runTool(repository, "git", "cat-file", "-e", releasedCommit+"^{commit}"); err != nil {
		return fmt.Errorf("the released commit %s is not in this clone; if it is shallow, run git fetch --unshallow: %w", releasedCommit, err)
	}

	// The rename keeps an interrupted extraction from passing for a whole one.
	partial := releasedSource + ".partial"
	if err := os.MkdirAll(partial, 0o755); err != nil {
		return err
	}

	archive, err := filepath.Abs(releasedSource + ".tar")
	if err != nil {
		return err
	}
	defer os.Remove(archive)

	if err := runTool(repository, "git", "archive", "--output", archive, releasedCommit); err != nil {
		return err
	}

	if err := runTool(partial, "tar", "-xf", archive); err != nil {
		return err
	}

	return os.Rename(partial, releasedSource)
}

// buildReleased builds the programs in testdata inside the released module, so that they get its client package.
func buildReleased() error {
	programs := filepath.Join(releasedSource, "upgradeprograms")
	if err := os.RemoveAll(programs); err != nil {
		return err
	}

	if err := os.CopyFS(programs, os.DirFS("testdata")); err != nil {
		return err
	}

	return goBuild(releasedSource, releasedBin, "./cmd/dakik", "./upgradeprograms/...")
}

func buildToday() error {
	return goBuild(repository, todaysBin, "./cmd/dakik")
}

// goBuild adds no flag that changes compiling, such as -trimpath, so it shares the cached dependencies of other builds.
func goBuild(module, output string, packages ...string) error {
	output, err := filepath.Abs(output)
	if err != nil {
		return err
	}

	return runTool(module, "go", append([]string{"build", "-buildvcs=false", "-o", output + string(filepath.Separator)}, packages...)...)
}

func runTool(dir, name string, args ...string) error {
	command := exec.CommandContext(context.Background(), name, args...)
	command.Dir = dir

	if output, err := command.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", command, err, output)
	}

	return nil
}
