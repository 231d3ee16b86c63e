//go:build e2e && sabotage

package e2e

import (
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/dakik-dev/dakik/e2e/history"
)

// TestSabotage takes a build and a trial for each, so only make sabotage runs it.
func TestSabotage(t *testing.T) {
	for _, each := range sabotages {
		t.Run(each.name, func(t *testing.T) {
			binary := filepath.Join(t.TempDir(), "dakik")

			printed, err := exec.CommandContext(t.Context(), "go", "build", "-overlay", each.overlay(t), "-o", binary, "../cmd/dakik").CombinedOutput()
			require.NoError(t, err, "%s", printed)

			bursts := strings.HasSuffix(each.faults, "a burst")
			plan := trial{
				binary: binary, seed: *chaosSeed, only: regexp.MustCompile(each.faults),
				length: *chaosLength, recovery: waitTimeout, longestGap: 3 * time.Second, lossy: !bursts, bursts: bursts,
			}

			recorded := plan.run(t)
			guard := history.Checks[slices.IndexFunc(history.Checks, func(check history.Check) bool { return check.Name == each.check })]

			found := guard.Find(recorded)
			if len(found) == 0 {
				if bursts {
					plan.assertAimed(t, recorded)
				}

				t.Fatalf("the check %q has not noticed; the timeline is in %s", guard.Name, writeReport(t, recorded))
			}

			first := earliest(found)
			t.Logf("the check %q found %d violations. The first: %s: %s", guard.Name, len(found), first.Subject, first.Text)
		})
	}
}
