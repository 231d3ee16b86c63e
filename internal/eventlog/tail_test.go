package eventlog

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"
)

func TestAReaderWaitsBrieflyForThePacksThatItsReplicaIsCommitting(t *testing.T) {
	written := []*pack{{last: 1, entries: make([]Entry, 1)}}

	for name, c := range map[string]struct {
		writer func(kept *tail, settled func())
		found  []*pack
		waited time.Duration
	}{
		"commits":    {func(kept *tail, settled func()) { kept.keep(written); settled() }, written, time.Millisecond},
		"rolls back": {func(_ *tail, settled func()) { settled() }, nil, time.Millisecond},
		"stalls":     {func(*tail, func()) {}, nil, maxTailWait},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				var kept tail

				began, settled := time.Now(), kept.expect()
				time.AfterFunc(time.Millisecond, func() { c.writer(&kept, settled) })

				require.ElementsMatch(t, c.found, kept.await(0))
				require.Equal(t, c.waited, time.Since(began))
			})
		})
	}
}
