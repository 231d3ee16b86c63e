package history

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestOnlyWhatMeetsAPreparationHasLanded(t *testing.T) {
	t.Parallel()

	at := time.UnixMilli
	prepared := map[string]PreparedRun{"a": {1, 7}, "b": {2, 7}, "d": {4, 8}}

	for name, test := range map[string]struct {
		prepared map[string]PreparedRun
		// got is the run that device b got.
		got   int64
		aimed Aimed
		want  bool
	}{
		"a call":                         {prepared, 2, Aimed{Device: "a", At: at(150)}, true},
		"answered after the instant":     {prepared, 2, Aimed{Device: "a", At: at(250)}, false},
		"never answered":                 {prepared, 2, Aimed{Device: "a"}, false},
		"to a device that was not ready": {prepared, 2, Aimed{Device: "c", At: at(150)}, false},
		"in a burst that was taken back": {prepared, 3, Aimed{Device: "a", At: at(150)}, false},
		"in a shard that was taken back": {prepared, 2, Aimed{Device: "d", At: at(150)}, false},
		"a strike":                       {prepared, 3, Aimed{At: at(150)}, true},
		"with nothing prepared":          {nil, 3, Aimed{At: at(150)}, false},
	} {
		h := &History{
			Bursts:   []Burst{{Seen: at(100), Instant: at(200), Prepared: test.prepared, Aimed: []Aimed{test.aimed}}},
			Commands: []Command{{Attempt: Attempt{RunID: test.got}, Device: "b"}},
		}

		assert.Equal(t, test.want, len(h.Landed()) == 1, name)
	}
}
