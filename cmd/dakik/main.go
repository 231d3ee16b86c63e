// Command dakik makes things happen on time, once, and on the record.
package main

import (
	"os"

	"github.com/dakik-dev/dakik/internal/cli"
)

// release is set by make dist, with the linker's -X.
var release string

func main() {
	os.Exit(cli.Main(release))
}
