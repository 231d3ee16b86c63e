package main

import (
	"fmt"
	"runtime/debug"
)

// release is set by make dist, with the linker's -X.
var release string

type versionCommand struct{}

func (versionCommand) Run(terminal console) error {
	_, err := fmt.Fprintln(terminal.out, "dakik", version())

	return err
}

// version is the release, or else what the Go toolchain stamped into the binary: a tag, a commit, or "(devel)".
func version() string {
	if release != "" {
		return release
	}

	if build, ok := debug.ReadBuildInfo(); ok && build.Main.Version != "" {
		return build.Main.Version
	}

	return "(devel)"
}
