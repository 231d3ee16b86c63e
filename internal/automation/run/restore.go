package run

import (
	"slices"
	"time"

	"github.com/dakik-dev/dakik/internal/attempt"
	"github.com/dakik-dev/dakik/internal/automation/jobdef"
	"github.com/dakik-dev/dakik/internal/column"
	"github.com/dakik-dev/dakik/internal/list"
)

// StopsAfterRestore returns the jobs that must run once more, of those safe ones that a restore has written off. It adds a one-off
// job, which has yet to be stored, for each other pump that feeds a valve: the restore's hold would keep its next zone shut.
//
// No valve is closed, since its pump may have been started in the lost time.
func (d *Device) StopsAfterRestore(writtenOff []*jobdef.Job, types jobdef.CommandTypes, now time.Time) []*jobdef.Job {
	running := d.Running(types, now)

	ends := func(job *jobdef.Job, a column.Activity) bool {
		return types.Stops(job.CommandType, job.CommandPayload, a.CommandType, a.CommandPayload)
	}

	stops := list.Filter(writtenOff, func(job *jobdef.Job) bool {
		return len(types.Preceding(job.CommandType)) == 0 && slices.ContainsFunc(running, func(a column.Activity) bool { return ends(job, a) })
	})

	for _, pump := range running {
		feedsValve := slices.ContainsFunc(running, func(a column.Activity) bool { return types.EndsAfter(a.CommandType, pump.CommandType) })
		if !feedsValve || types.IsValve(pump.CommandType) || slices.ContainsFunc(stops, func(job *jobdef.Job) bool { return ends(job, pump) }) {
			continue
		}

		start := types[pump.CommandType]

		stop := d.oneOffJob("restore", start.Activity.GetEndedBy(), start.StopPayload(pump.CommandPayload), now)
		stop.AckTimeout, stop.Retry = attempt.DefaultAckTimeout, column.Retry{Delays: jobdef.DefaultRetryDelays}
		stops = append(stops, stop)
	}

	return stops
}
