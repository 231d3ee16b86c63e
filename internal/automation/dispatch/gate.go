package dispatch

import (
	"context"
	"slices"
	"time"

	"github.com/dakik-dev/dakik/internal/automation/run"
	"github.com/dakik-dev/dakik/internal/automation/store"
)

const (
	// lineDelay is how often a shard looks whether the runs that wait for a broker can go.
	lineDelay = 100 * time.Millisecond
	// lineSearchDelay is how often it looks for those that have expired or that a gateway serves, which costs more.
	lineSearchDelay = time.Second
)

// WaitForBrokers has runs wait while no gateway serves their device, and no broker can publish them soon (run/gate.go). Outlets is
// given the end of the event log. Call it before any pass.
func (d *Dispatcher) WaitForBrokers(outlets func(head int64) run.Outlets) {
	d.outlets = outlets
}

// WaitsForBrokers reports whether WaitForBrokers has been called.
func (d *Dispatcher) WaitsForBrokers() bool {
	return d.outlets != nil
}

// newGate returns nil if no run need wait: there is no broker, or a gateway serves every device.
func (d *Dispatcher) newGate(ctx context.Context, shard int16) (gate *run.Gate, err error) {
	if d.outlets == nil {
		return gate, nil
	}

	ways, err := store.ReadWaysOut(ctx, d.db)
	if err != nil {
		return nil, err
	}

	if err := d.readGateways(ctx, shard, ways.GatewayKeys); err != nil {
		return nil, err
	}

	passes := store.Shards
	if shard >= everyShard {
		passes = 1
	}

	if gateways := d.gateways[shard].index; !gateways.ServeAll() {
		gate = run.NewGate(d.outlets(ways.Head), gateways, passes)
	}

	return gate, nil
}

// openGate returns the gate of a pass, and those of the shard's runs that leave their line: it is their turn, a gateway serves
// them, or it is too late.
func (d *Dispatcher) openGate(
	ctx context.Context, shard int16, lines store.LinesInUse, skip []string, now time.Time,
) (gate *run.Gate, woken []*store.WokenRun, err error) {
	if gate, err = d.newGate(ctx, shard); err != nil || !lines.Any() {
		return gate, nil, err
	}

	for line := range run.Lines {
		if !lines[line] {
			continue
		}

		called, err := d.callLine(ctx, gate, line, shard, skip)
		if err != nil {
			return nil, nil, err
		}

		woken = append(woken, called...)
	}

	// Without a gate, the lines are emptied from the front.
	if gate != nil {
		served, err := d.servedInLines(ctx, shard, skip, now)
		if err != nil {
			return nil, nil, err
		}

		woken = append(woken, served...)
	}

	if now.Sub(d.linesExpiredAt[shard]).Abs() < lineSearchDelay {
		return gate, woken, nil
	}

	expired, err := store.ExpiredInLines(ctx, d.db, shard, skip, now)
	if err == nil && len(expired) < store.BatchSize {
		d.linesExpiredAt[shard] = now
	}

	return gate, append(woken, expired...), err
}

// callLine gives the brokers' room to the first runs of a line, and returns those that are the shard's.
func (d *Dispatcher) callLine(ctx context.Context, gate *run.Gate, line run.Line, shard int16, skip []string) (called []*store.WokenRun, err error) {
	var first []*store.RunInLine

	room := gate.Room(line, store.BatchSize)
	if room > 0 {
		if first, err = store.FirstInLine(ctx, d.db, line, room); err != nil {
			return nil, err
		}
	}

	for _, r := range first {
		if gate.Call(line, r.DeviceID, r.AckTimeout) && r.Shard == shard && !slices.Contains(skip, r.DeviceID) {
			called = append(called, &r.WokenRun)
		}
	}

	if len(first) == room {
		gate.Close(line)
	}

	return called, nil
}
