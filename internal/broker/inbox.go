package broker

import (
	"context"
	"fmt"

	"golang.org/x/time/rate"

	"github.com/dakik-dev/dakik/internal/postgres"
)

// Inbox takes in what one broker delivers.
type Inbox struct {
	service *Service
	link    *link
	lines   *rate.Limiter
}

// DeadLetter is a delivery that cannot be read.
type DeadLetter struct {
	// Index is its place among the deliveries.
	Index int
	// Cause is short and printable ASCII, and so fit for any header.
	Cause string
}

// Consume takes in the broker's results, through any outage, until ctx ends.
func (s *Service) Consume(ctx context.Context, from Broker) error {
	row, err := s.row(ctx, from)
	if err != nil {
		return err
	}

	inbox := &Inbox{service: s, link: s.newLink(from, consuming, row.Consuming), lines: newLineLimit()}

	return inbox.link.keep(ctx, func(ctx context.Context) error { return from.Consume(ctx, inbox) })
}

// Report takes note that consuming works, or why it does not.
func (in *Inbox) Report(ctx context.Context, failure error) {
	in.link.report(ctx, failure)
}

// Read parses deliveries and looks up their runs. It changes nothing, so it can go on while the last load is being
// stored. If it fails, Take says so.
func (in *Inbox) Read(ctx context.Context, deliveries []Delivery) *Load {
	load := parseAll(deliveries)
	load.err = load.match(postgres.Unfenced(ctx), in.service.config.Automation)

	return load
}

// Take commits the results of a load. If it fails they must all come again, which is harmless.
func (in *Inbox) Take(ctx context.Context, load *Load) ([]DeadLetter, error) {
	if load.err != nil {
		return nil, fmt.Errorf("store results: %w", load.err)
	}

	// Results are a caller's writes, whoever reads them, and leave the leader's connections to dispatch.
	if err := load.store(postgres.Unfenced(ctx), in.service.config.Automation); err != nil {
		return nil, fmt.Errorf("store results: %w", err)
	}

	for effect, count := range load.counts {
		in.service.meter.results.WithLabelValues(effect, in.link.name).Add(float64(count))
	}

	return load.dead, nil
}

// Buried takes note that a dead letter has been put on its topic, or why it has not. Origin says where it was read.
func (in *Inbox) Buried(letter DeadLetter, origin string, failure error) {
	outcome, details := "published", []any{"origin", origin, "cause", letter.Cause}
	if failure != nil {
		outcome, details = "failed", append(details, "error", failure)
	}

	in.service.meter.deadLetters.WithLabelValues(outcome, in.link.name).Inc()

	if in.lines.Allow() {
		in.link.logger.Warn("passed over an unreadable result", append(details, "dead_letter", outcome)...)
	}
}
