package history

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/dakik-dev/dakik/internal/list"
)

// Burst is an instant at which the whole fleet's jobs fall due.
type Burst struct {
	Instant time.Time
	// Prepared has, by device, the runs that the test found waiting in the database at Seen, before it aimed anything.
	Prepared map[string]PreparedRun
	Seen     time.Time
	Aimed    []Aimed
}

// PreparedRun is hidden until its preparation is published. A burst has a preparation for each shard, or several.
type PreparedRun struct{ ID, Preparation int64 }

// Aimed is a call or a fault that was aimed at a burst.
type Aimed struct {
	Kind string
	// Device is empty if it was aimed at the whole burst.
	Device string
	// At is just after the call was acknowledged, or the fault struck. It is zero if that never happened.
	At time.Time
}

// Published reports whether any device got the very run that had been prepared for it.
func (h *History) Published(burst Burst) bool {
	return len(h.publishedOf(burst)) > 0
}

// publishedOf returns the preparations from which a device got its run.
func (h *History) publishedOf(burst Burst) map[int64]bool {
	published := map[int64]bool{}

	for _, command := range h.Commands {
		if run := burst.Prepared[command.Device]; run.ID == command.RunID {
			published[run.Preparation] = true
		}
	}

	return published
}

// wasPrepared reports whether the command is of an occurrence that had been prepared, even if that was taken back.
func (h *History) wasPrepared(command Command) bool {
	return slices.ContainsFunc(h.Bursts, func(burst Burst) bool {
		return burst.Instant.Equal(command.Due) && burst.Prepared[command.Device].ID != 0
	})
}

// Landed is LandedIn for all the bursts.
func (h *History) Landed() []string {
	return slices.Concat(list.Map(h.Bursts, h.LandedIn)...)
}

// LandedIn returns the kinds of all that came between a preparation and its instant. What was aimed at one device counts only if
// the rest of its preparation was then published and not lost, since otherwise a run that had outlived it might not show.
func (h *History) LandedIn(burst Burst) (kinds []string) {
	published, lost := h.publishedOf(burst), h.MayBeLost(Call{burst.Seen, burst.Instant})

	for _, aimed := range burst.Aimed {
		met := aimed.Device == "" && len(burst.Prepared) > 0 || published[burst.Prepared[aimed.Device].Preparation] && !lost

		if met && aimed.At.After(burst.Seen) && aimed.At.Before(burst.Instant) {
			kinds = append(kinds, aimed.Kind)
		}
	}

	return kinds
}

func (h *History) figuresOfBursts() string {
	if len(h.Bursts) == 0 {
		return ""
	}

	var text strings.Builder

	fmt.Fprintf(&text, "%d bursts: %d seen prepared, %d published\n", len(h.Bursts),
		len(list.Filter(h.Bursts, func(burst Burst) bool { return len(burst.Prepared) > 0 })), len(list.Filter(h.Bursts, h.Published)))
	count(&text, "calls and faults between a preparation and its instant", h.Landed(), func(kind string) string { return kind })

	return text.String()
}

func (h *History) linesOfBursts() (told lines) {
	for _, burst := range h.Bursts {
		told.add(everybody, burst.Seen, "%d devices are prepared", len(burst.Prepared))
		told.add(everybody, burst.Instant, "BURST; published: %t", h.Published(burst))

		for _, aimed := range burst.Aimed {
			if aimed.Device != "" && !aimed.At.IsZero() {
				told.add(aimed.Device, aimed.At, "the operator's call is answered: %s; prepared run: %d", aimed.Kind, burst.Prepared[aimed.Device].ID)
			}
		}
	}

	return told
}
