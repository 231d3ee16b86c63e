package main

import (
	"fmt"
	"runtime/debug"
)

type versionCommand struct{}

func (versionCommand) Run(terminal console) error {
	_, err := fmt.Fprintln(terminal.out, "dakik", version())

	return err
}

// version is what the Go toolchain stamped into the binary: a tag, a commit, or "(devel)".
func version() string {
	if build, ok := debug.ReadBuildInfo(); ok && build.Main.Version != "" {
		return build.Main.Version
	}

	return "(devel)"
}
