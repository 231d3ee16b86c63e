package main

import (
	"context"
	"fmt"
	"math"
	"time"

	"github.com/prometheus/procfs"
)

// The figures in this file come from /proc, so they need Linux.

// idleCost is what a server costs while nothing is due.
type idleCost struct {
	// server and postgres are in percent of a core.
	server, postgres float64
	// resident is in megabytes.
	resident float64
}

// printIdleCost must have the only server that is running, since all of PostgreSQL's time is counted.
func printIdleCost(ctx context.Context, r *rig, s *server) error {
	span := time.Duration(r.size(10)) * time.Second

	fmt.Printf("\nThe same server over %s of rest, with its gateway connected\n", span)

	if err := s.database.rest(ctx); err != nil {
		return err
	}

	costs, err := outcomesInTurns[[]idleCost](r.runs, func() (idleCost, error) { return s.idle(ctx, span) })
	if err != nil {
		return err
	}

	column(costs[0], func(c idleCost) float64 { return c.resident }).printUnder("Resident memory, MB", 0, memoryMegabytes)
	column(costs[0], func(c idleCost) float64 { return c.server }).printUnder("The server, percent of a core", 1, 1)
	column(costs[0], func(c idleCost) float64 { return c.postgres }).print("PostgreSQL, percent of a core", 1, "")

	return nil
}

func (s *server) idle(ctx context.Context, span time.Duration) (idleCost, error) {
	postmaster, err := s.database.rig.postmaster()
	if err != nil {
		return idleCost{}, err
	}

	before, err := processorSeconds()
	if err != nil {
		return idleCost{}, err
	}

	select {
	case <-time.After(span):
	case <-ctx.Done():
		return idleCost{}, ctx.Err()
	}

	after, err := processorSeconds()
	if err != nil {
		return idleCost{}, err
	}

	// The kernel counts in hundredths of a second. Rounding to them keeps a share of exactly 1 from passing as under 1.
	share := func(pid int) float64 { return math.Round((after[pid]-before[pid])*100) / span.Seconds() }
	status, err := s.status()

	return idleCost{server: share(s.command.Process.Pid), postgres: share(postmaster), resident: float64(status.VmRSS) / megabyte}, err
}

// worked is the seconds of CPU that the server and all of PostgreSQL have used so far.
func (s *server) worked() (float64, error) {
	postmaster, err := s.database.rig.postmaster()
	if err != nil {
		return 0, err
	}

	seconds, err := processorSeconds()

	return seconds[s.command.Process.Pid] + seconds[postmaster], err
}

// postmaster returns the id of the process from which all of PostgreSQL's others are started.
func (r *rig) postmaster() (int, error) {
	backend, err := procfs.NewProc(int(r.admin.PgConn().PID()))
	if err != nil {
		return 0, err
	}

	stat, err := backend.Stat()

	return stat.PPID, err
}

// processorSeconds is the time that each process has used, together with its children, living and ended.
func processorSeconds() (map[int]float64, error) {
	const ticksPerSecond = 100

	processes, err := procfs.AllProcs()
	seconds := map[int]float64{}

	for _, process := range processes {
		// A process that has ended since it was listed is now counted by its parent.
		if stat, err := process.Stat(); err == nil {
			seconds[stat.PID] += stat.CPUTime() + float64(stat.CUTime+stat.CSTime)/ticksPerSecond
			seconds[stat.PPID] += stat.CPUTime()
		}
	}

	return seconds, err
}

// peakMemory is the most that the server has had resident, in megabytes.
func (s *server) peakMemory() (float64, error) {
	status, err := s.status()

	return float64(status.VmHWM) / megabyte, err
}

func (s *server) status() (procfs.ProcStatus, error) {
	process, err := procfs.NewProc(s.command.Process.Pid)
	if err != nil {
		return procfs.ProcStatus{}, err
	}

	return process.NewStatus()
}
