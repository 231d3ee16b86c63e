package dakiktest

import (
	"testing"
	"time"

	"github.com/jonboulle/clockwork"
)

// StartOn is Start on a database that the test has filled, with a clock that begins at now.
func StartOn(tb testing.TB, databaseURL string, now time.Time, adjustments ...Adjustment) *Server {
	tb.Helper()

	return start(tb, databaseURL, clockwork.NewFakeClockAt(now), adjustments)
}
