package automation

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/dakik-dev/dakik/internal/api/scope"
	"github.com/dakik-dev/dakik/internal/automation/run"
	"github.com/dakik-dev/dakik/internal/automation/store"
)

const (
	// pollLease is how long after a poll its gateway may count as connected, and recordPollsEvery how much less it is sure to.
	pollLease        = 6 * time.Minute
	recordPollsEvery = time.Minute
	// maxRecordedPolls bounds the rows, which every pass reads. A further poll counts for all the devices that its key reaches.
	maxRecordedPolls = 10_000
)

// pollRecord has the names of the polls that this replica has recorded lately.
type pollRecord struct {
	mutex sync.Mutex
	since time.Time
	names map[string]bool
}

// recordPoll tells the leader that a gateway takes those devices' commands, so that they neither wait for a broker nor open an alert.
func (s *Service) recordPoll(ctx context.Context, deviceIDs []string) {
	gateway := run.Gateway{DeviceIDs: deviceIDs, Scope: scope.From(ctx)}
	name := nameOfPoll(gateway)

	recorded, full := s.polls.has(name)
	if !recorded && full {
		gateway.DeviceIDs = nil
		name = nameOfPoll(gateway)
		recorded, _ = s.polls.has(name)
	}

	// If it cannot be written, this poll still gets what is in flight, and the next tries again.
	if !recorded && store.RecordPoll(ctx, s.db, name, gateway, pollLease) == nil {
		s.polls.add(name)
	}
}

// nameOfPoll has no space, unlike the name of a stream's gateway.
func nameOfPoll(gateway run.Gateway) string {
	devices := sha256.Sum256(fmt.Appendf(nil, "%q %q", slices.Sorted(slices.Values(gateway.DeviceIDs)), map[string]string(gateway.Scope)))

	return fmt.Sprintf("poll:%x", devices[:16])
}

func (p *pollRecord) has(name string) (recorded, full bool) {
	p.mutex.Lock()
	defer p.mutex.Unlock()

	if time.Since(p.since) >= recordPollsEvery {
		p.since, p.names = time.Now(), map[string]bool{}
	}

	return p.names[name], len(p.names) >= maxRecordedPolls
}

func (p *pollRecord) add(name string) {
	p.mutex.Lock()
	defer p.mutex.Unlock()

	p.names[name] = true
}
