// Command bench measures the real dakik binary beside its peers, on one PostgreSQL with fsync on and in one run.
// A machine's speed drifts, so only the ratios carry over to another run. Start it with make bench.
//
// To add a comparison, write its measures in files of their own and list them in measures.
package main

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"time"
)

// measure prints some figures. It fails if the work was not done, and not if a target is missed.
type measure struct {
	name string
	run  func(context.Context, *rig) error
}

var measures = []measure{
	{"burst", burst},
	{"burst-small", smallBurst},
	{"burst-eleventh", eleventhBurst},
	{"burst-kafka", kafkaBurst},
	{"burst-json", jsonBurst},
	{"burst-mqtt", mqttBurst},
	{"burst-largest", largestBurst},
	{"burst-disturbed", disturbedBurst},
	{"burst-holds", burstAmongHolds},
	{"emergency-stop", emergencyStop},
	{"storm", storm},
	{"burst-limits", burstAmongLimits},
	{"limit-refill", limitRefill},
	{"forecast", forecastWeek},
	{"steady", steady},
	{"steady-crowd", crowdedSteady},
	{"long-transaction", longTransaction(1)},
	{"long-transaction-5s", longTransaction(5)},
	{"idle-latency", idleLatency},
	{"full-tables", fullTables},
	{"overview", overview},
	{"workflow-throughput", workflowThroughput},
	{"workflow-latency", workflowLatency},
	{"workflow-sleep", workflowSleep},
	{"workflow-crowd", workflowCrowd},
	{"workflow-lists", workflowLists},
	{"workflow-fan-out", workflowFanOut},
}

func namesOf(some []measure) (names []string) {
	for _, m := range some {
		names = append(names, m.name)
	}

	return names
}

func main() {
	var r rig

	wanted := flag.String("measure", "", "the measures to take, with commas between them (default all): "+strings.Join(namesOf(measures), ","))
	flag.StringVar(&r.binary, "dakik", "../dakik", "the binary to measure")
	flag.StringVar(&r.baseline, "baseline", "", "an older binary to compare it with, in these measures: "+strings.Join(namesOf(baselineMeasures), ","))
	flag.IntVar(&r.runs, "runs", 5, "how many runs each median is taken over")
	flag.BoolVar(&r.short, "short", false, "do a tenth of the work in each run")
	flag.BoolVar(&r.verbose, "verbose", false, "tell what a profiler needs: each server's pid and database, and when a burst is due")
	flag.Parse()

	offered := measures
	if r.baseline != "" {
		offered = baselineMeasures
	}

	names := namesOf(offered)
	only := strings.Split(cmp.Or(*wanted, strings.Join(names, ",")), ",")
	unknown := func(name string) bool { return !slices.Contains(names, name) }

	if flag.NArg() > 0 || r.runs < 1 || slices.ContainsFunc(only, unknown) {
		flag.Usage()
		os.Exit(2)
	}

	if err := run(&r, offered, only); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run(r *rig, offered []measure, only []string) (err error) {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()

	defer func() { err = errors.Join(err, r.close()) }()

	database, err := r.open(ctx)
	if err != nil {
		return err
	}

	fmt.Printf("%s, %d cores, %s; medians of %d runs, with their ranges\n", runtime.Version(), runtime.NumCPU(), database, r.runs)

	if r.baseline != "" {
		fmt.Printf("\nThe baseline is %s. A time that is given against another is over the baseline's.\n", r.baseline)
	}

	for _, m := range offered {
		if !slices.Contains(only, m.name) {
			continue
		}

		r.overruns = 0

		began := time.Now()

		if err := m.run(ctx, r); err != nil {
			return fmt.Errorf("%s: %w", m.name, err)
		}

		fmt.Printf("  %s took %s.\n", m.name, time.Since(began).Round(time.Second))
	}

	return nil
}
