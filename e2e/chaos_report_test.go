//go:build e2e

package e2e

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/dakik-dev/dakik/e2e/history"
)

var chaosKeep = flag.Bool("chaos-keep", false, "write the report of a run that passes, too")

// writeReport returns a folder that outlives the test.
func writeReport(t *testing.T, recorded *history.History) string {
	t.Helper()

	folder, err := os.MkdirTemp("", "dakik-chaos-") //nolint:usetesting // It is for reading after the test.
	require.NoError(t, err)

	var violations strings.Builder

	for _, check := range history.Checks {
		for _, found := range check.Find(recorded) {
			fmt.Fprintf(&violations, "%s  %s: %s: %s\n", found.At.UTC().Format("15:04:05.000"), check.Name, found.Subject, found.Text)
		}
	}

	require.NoError(t, os.WriteFile(filepath.Join(folder, "violations.txt"), []byte(violations.String()), 0o600))
	require.NoError(t, os.WriteFile(filepath.Join(folder, "timeline.txt"), []byte(recorded.Timeline()), 0o600))

	return folder
}

func earliest(found []history.Violation) history.Violation {
	return slices.MinFunc(found, func(a, b history.Violation) int { return a.At.Compare(b.At) })
}
