package automation

import (
	"context"
	"crypto/sha256"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/dakik-dev/dakik/internal/audit"
	"github.com/dakik-dev/dakik/internal/automation/run"
	"github.com/dakik-dev/dakik/internal/automation/store"
	"github.com/dakik-dev/dakik/internal/coalesce"
	"github.com/dakik-dev/dakik/internal/list"
	"github.com/dakik-dev/dakik/internal/postgres"
)

const (
	// renewStreamsEvery and the store's lease of 3 s add up to the longest wait for a takeover.
	renewStreamsEvery = time.Second
	// closeStreamTimeout may be short, since a row that is left behind expires.
	closeStreamTimeout = 2 * time.Second
)

// gatewayStreams keeps the rows of this replica's open streams, and tells each stream where it stands among the copies
// of its gateway.
type gatewayStreams struct {
	db       *postgres.DB
	listener *postgres.Listener
	logger   *slog.Logger

	checks coalesce.Queue[*gatewayStream, standing]
	// refreshing keeps an older reading from overwriting a newer one.
	refreshing sync.Mutex

	// mutex also guards the fields of each stream that change.
	mutex   sync.Mutex
	streams map[int64]*gatewayStream
}

type gatewayStream struct {
	id        int64
	gateway   string
	standing  standing
	interrupt context.CancelFunc
}

// standing is a stream's place among the copies of its gateway.
type standing struct {
	store.Copies

	expired bool
	// overtaken counts the times that a newer copy has appeared, so that a stream that lags misses none.
	overtaken int
}

func newGatewayStreams(config Config) *gatewayStreams {
	g := &gatewayStreams{db: config.DB, listener: config.Listener, logger: config.Logger, streams: map[int64]*gatewayStream{}}
	g.checks.Serve = g.refresh

	return g
}

// gatewaysOfCaller is how the names of the caller's gateways begin.
func gatewaysOfCaller(ctx context.Context) string {
	actor, _ := audit.ActorOf(ctx)

	return actor.ID + " "
}

// open makes a stream the newest copy of the gateway that the caller and the set of devices stand for.
func (g *gatewayStreams) open(ctx context.Context, serves run.Gateway) (*gatewayStream, error) {
	devices := sha256.Sum256(fmt.Appendf(nil, "%q", slices.Compact(slices.Sorted(slices.Values(serves.DeviceIDs)))))
	gateway := fmt.Sprintf("%s%x", gatewaysOfCaller(ctx), devices[:16])

	id, err := store.OpenStream(ctx, g.db, gateway, serves)
	if err != nil {
		return nil, err
	}

	g.mutex.Lock()
	defer g.mutex.Unlock()

	g.streams[id] = &gatewayStream{id: id, gateway: gateway, interrupt: func() {}}

	return g.streams[id], nil
}

func (g *gatewayStreams) close(ctx context.Context, stream *gatewayStream) {
	g.mutex.Lock()
	delete(g.streams, stream.id)
	stream.interrupt()
	g.mutex.Unlock()

	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), closeStreamTimeout)
	defer cancel()

	if err := store.CloseStream(ctx, g.db, stream.gateway, stream.id); err != nil {
		g.logger.Debug("cannot delete the row of a gateway's stream", "error", err)
	}
}

// check reads the stream's standing from the database.
func (g *gatewayStreams) check(ctx context.Context, stream *gatewayStream) (standing, error) {
	return g.checks.Do(ctx, stream)
}

// untilChange returns a context that ends once the stream's standing differs from known.
func (g *gatewayStreams) untilChange(ctx context.Context, stream *gatewayStream, known standing) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancel(ctx)

	g.mutex.Lock()
	defer g.mutex.Unlock()

	if stream.interrupt = cancel; stream.standing != known {
		cancel()
	}

	return ctx, cancel
}

func (g *gatewayStreams) refresh(ctx context.Context, streams []*gatewayStream) ([]standing, error) {
	g.refreshing.Lock()
	defer g.refreshing.Unlock()

	found, err := store.CopiesOfStreams(ctx, g.db, idsOfStreams(streams))
	if err != nil {
		return nil, err
	}

	g.mutex.Lock()
	defer g.mutex.Unlock()

	return list.Map(streams, func(stream *gatewayStream) standing {
		copies, exists := found[stream.id]

		latest := standing{Copies: copies, expired: !exists, overtaken: stream.standing.overtaken}
		if latest.Newer && !stream.standing.Newer {
			latest.overtaken++
		}

		if latest != stream.standing {
			stream.standing = latest
			stream.interrupt()
		}

		return latest
	}), nil
}

func (g *gatewayStreams) renew(ctx context.Context) error {
	g.mutex.Lock()
	streams := slices.Collect(maps.Values(g.streams))
	g.mutex.Unlock()

	if len(streams) == 0 {
		return nil
	}

	if err := store.RenewStreams(ctx, g.db, idsOfStreams(streams)); err != nil {
		return err
	}

	_, err := g.refresh(ctx, streams)

	return err
}

// RenewStreams keeps this replica's gateways' streams from expiring, and has those that stand by take over, until ctx
// ends. Every replica runs it.
func (s *Service) RenewStreams(ctx context.Context) {
	wake, unsubscribe := s.streams.listener.SubscribeUnpolled(store.StreamsTopic)
	defer unsubscribe()

	ticker := time.NewTicker(renewStreamsEvery)
	defer ticker.Stop()

	for {
		select {
		case <-ctx.Done():
			return
		case <-wake:
		case <-ticker.C:
		}

		if err := s.streams.renew(ctx); err != nil && ctx.Err() == nil && !postgres.Unavailable(err) {
			s.streams.logger.Warn("cannot renew the gateways' streams", "error", err)
		}
	}
}

func idsOfStreams(streams []*gatewayStream) []int64 {
	return list.Map(streams, func(stream *gatewayStream) int64 { return stream.id })
}
