package automationcmd

import (
	"context"
	"time"

	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/internal/cli/format"
	"github.com/dakik-dev/dakik/internal/cli/output"
	"github.com/dakik-dev/dakik/internal/cli/remote"
)

// noteJobMisfits forecasts the week from a job's next run. The job is saved by now, so a failure is only noted.
func noteJobMisfits(ctx context.Context, server *remote.Server, job *automationv1.Job) {
	if server.JSON || job.GetNextRunAt() == nil {
		return
	}

	response, err := remote.Call(ctx, server, server.Automation.Forecast,
		&automationv1.ForecastRequest{Jobs: []*automationv1.Job{job}, From: job.GetNextRunAt(), MaxRuns: 1})
	if err != nil {
		server.Note("Whether the plan fits could not be worked out (%v).", err)

		return
	}

	noteMisfits(server.Printer, response.GetSummary(), zoneOrUTC(job.GetTimezone()))
}

func noteMisfits(printer output.Printer, summary *automationv1.ForecastSummary, zone *time.Location) {
	if summary.GetMisfitCount() == 0 {
		return
	}

	printer.Note("Warning: the plan does not fit. Runs that suffer until %s: %d.", format.TimeIn(summary.GetUntil(), zone), summary.GetMisfitCount())

	for _, run := range summary.GetMisfits() {
		printer.Note("  %s", format.Join("  ", format.TimeIn(run.GetScheduledAt(), zone), run.GetDeviceId(), run.GetJobName(), outcomeText(run)))
	}

	if more := int(summary.GetMisfitCount()) - len(summary.GetMisfits()); more > 0 {
		printer.Note("  and %d more", more)
	}
}
