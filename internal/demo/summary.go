package demo

import (
	"context"
	"fmt"
	"io"
	"text/tabwriter"
	"time"

	"google.golang.org/protobuf/types/known/durationpb"

	"github.com/dakik-dev/dakik/client"
	adminv1 "github.com/dakik-dev/dakik/gen/dakik/admin/v1"
)

const unmeasured = "no data"

// summarize prints how the server did against its targets. The demo is over by now, so a server that does not
// answer costs only the summary.
func summarize(ctx context.Context, admin *client.Client, out io.Writer) {
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()

	status, err := admin.Admin.GetStatus(ctx, &adminv1.GetStatusRequest{})
	if err != nil {
		fmt.Fprintf(out, "\nThere is no summary: %v\n", err)
		return
	}

	targets := status.GetTargets()
	if targets == nil {
		fmt.Fprintln(out, "\nThere is no summary: the server has no figures.")
		return
	}

	fmt.Fprintf(out, "\nRuns: %d acknowledged, %d withdrawn on purpose, %d failed.\n\n",
		targets.GetRunsAcked(), targets.GetRunsWithdrawn(), targets.GetRunsFaulted())

	table := tabwriter.NewWriter(out, 0, 0, 3, ' ', 0)
	fmt.Fprintf(table, "\tmeasured\ttarget\n")
	fmt.Fprintf(table, "Longest drift\t%s\tunder 5 s\n", milliseconds(targets.GetDriftMax()))
	fmt.Fprintf(table, "Dispatch success\t%s\tover 99%%\n", percentage(targets.SuccessRate))
	fmt.Fprintf(table, "Duplicate runs\t%s\tunder 0.1%%\n", percentage(targets.DuplicateRate))
	fmt.Fprintf(table, "Dispatch latency, p95\t%s\tunder 200 ms\n", milliseconds(targets.GetDispatchLatencyP95()))
	table.Flush()
}

func milliseconds(duration *durationpb.Duration) string {
	if duration == nil {
		return unmeasured
	}

	return fmt.Sprintf("%.1f ms", duration.AsDuration().Seconds()*1000)
}

func percentage(share *float64) string {
	if share == nil {
		return unmeasured
	}

	return fmt.Sprintf("%.1f%%", *share*100)
}
