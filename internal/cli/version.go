package cli

import (
	"fmt"
	"runtime/debug"

	"github.com/alecthomas/kong"

	"github.com/dakik-dev/dakik/internal/cli/output"
)

type versionCommand struct{}

func (versionCommand) Run(term output.Console, vars kong.Vars) error {
	_, err := fmt.Fprintln(term.Out, "dakik", vars["version"])

	return err
}

// buildVersion is the release, or else what the Go toolchain stamped into the binary: a tag, a commit, or "(devel)".
func buildVersion(release string) string {
	if release != "" {
		return release
	}

	if build, ok := debug.ReadBuildInfo(); ok && build.Main.Version != "" {
		return build.Main.Version
	}

	return "(devel)"
}
