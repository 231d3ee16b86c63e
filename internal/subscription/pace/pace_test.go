package pace_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/dakik-dev/dakik/internal/subscription/pace"
)

var start = time.Date(2027, time.March, 1, 6, 0, 0, 0, time.UTC)

func TestDue(t *testing.T) {
	var (
		opening, update = pace.Change{AlertID: 1}, pace.Change{AlertID: 1, Update: true}
		otherUpdate     = pace.Change{AlertID: 2, Update: true}
	)

	for name, test := range map[string]struct {
		// updates were sent after the opening, all at the start. Quiet puts one more half an hour after them.
		updates      int
		quiet        bool
		pending      []pace.Change
		noticed, due time.Duration
	}{
		"news is gathered for a moment":       {pending: []pace.Change{opening}, noticed: time.Minute, due: 63 * time.Second},
		"messages keep a gap":                 {pending: []pace.Change{opening}, due: 15 * time.Second},
		"the first update is prompt":          {pending: []pace.Change{update}, due: 15 * time.Second},
		"so is the second":                    {updates: 1, pending: []pace.Change{update}, due: 15 * time.Second},
		"the third waits a minute":            {updates: 2, pending: []pace.Change{update}, due: time.Minute},
		"the fourth waits five":               {updates: 3, pending: []pace.Change{update}, due: 5 * time.Minute},
		"the fifth waits fifteen":             {updates: 4, pending: []pace.Change{update}, due: 15 * time.Minute},
		"and so do the rest":                  {updates: 9, pending: []pace.Change{update}, due: 15 * time.Minute},
		"the wait counts from the last one":   {updates: 3, pending: []pace.Change{update}, noticed: 6 * time.Minute, due: 363 * time.Second},
		"a resolution does not wait":          {updates: 9, pending: []pace.Change{opening}, due: 15 * time.Second},
		"another alert takes an update along": {updates: 9, pending: []pace.Change{update, otherUpdate}, due: 15 * time.Second},
		"a quiet half hour starts afresh":     {updates: 9, quiet: true, pending: []pace.Change{update}, due: pace.Quiet + 15*time.Second},
	} {
		t.Run(name, func(t *testing.T) {
			var history pace.History

			history.Record([]pace.Change{opening}, start)

			for range test.updates {
				history.Record([]pace.Change{update}, start)
			}

			if test.quiet {
				history.Record([]pace.Change{update}, start.Add(pace.Quiet))
			}

			assert.Equal(t, test.due, history.Due(test.pending, start.Add(test.noticed)).Sub(start))
		})
	}
}

// With the default retries, the first attempts of a burst time out, and 24 minutes later the last ones do.
func TestABurstThatTimesOutIsAtMostTenMessages(t *testing.T) {
	const failing, lost, lostAt = 1, 2, 24 * time.Minute

	for _, spread := range []time.Duration{20 * time.Second, time.Minute, 3 * time.Minute, 6 * time.Minute} {
		var (
			history  pace.History
			pending  []pace.Change
			noticed  time.Time
			messages int
		)

		for at := time.Duration(0); at < time.Hour; at += 2 * time.Second {
			now := start.Add(at)
			if len(pending) == 0 {
				noticed = now
			}

			happen := func(change pace.Change) {
				for i := range pending {
					if pending[i].AlertID == change.AlertID {
						pending[i].Update, pending[i].Added = pending[i].Update && change.Update, pending[i].Added+change.Added

						return
					}
				}

				pending = append(pending, change)
			}

			devices := []string{at.String()}

			if at <= spread {
				happen(pace.Change{AlertID: failing, Update: at > 0, Added: 500, Devices: devices})
			} else if at >= lostAt && at <= lostAt+spread {
				happen(pace.Change{AlertID: lost, Update: at > lostAt, Added: 500, Devices: devices})
				happen(pace.Change{AlertID: failing, Update: at < lostAt+spread})
			}

			if len(pending) > 0 && !history.Due(pending, noticed).After(now) {
				history.Record(pending, now)
				pending, messages = nil, messages+1
			}
		}

		assert.Empty(t, pending)
		assert.LessOrEqual(t, messages, 10, "spread over %s", spread)
	}
}

func TestANewDeviceIsPromptWhateverAnotherDoes(t *testing.T) {
	var history pace.History

	adding := func(device string) []pace.Change {
		return []pace.Change{{AlertID: 1, Update: true, Added: 1, Devices: []string{device}}}
	}
	wait := func(device string) time.Duration { return history.Due(adding(device), start).Sub(start) }

	for range 20 {
		history.Record(adding("flaky"), start)
	}

	assert.Equal(t, 15*time.Minute, wait("flaky"))

	var waits []time.Duration

	for device := range strings.SplitSeq("abcdefghijk", "") {
		waits = append(waits, wait(device))
		history.Record(adding(device), start)
	}

	prompt := slices.Repeat([]time.Duration{15 * time.Second}, 5)
	assert.Equal(t, append(prompt, time.Minute, time.Minute, 2*time.Minute, 2*time.Minute, 5*time.Minute, 5*time.Minute), waits)
}
