// Package jobdef says what a job is: its fields and their defaults, the checks that it must pass, when it fires, and
// its form in the API. It needs no database and never reads the clock, so the command line can use it too.
package jobdef

import (
	"encoding/json"
	"time"

	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/internal/api/convert"
	"github.com/dakik-dev/dakik/internal/column"
	"github.com/dakik-dev/dakik/internal/list"
	"github.com/dakik-dev/dakik/internal/schedule"
)

// What a job gets for a field that its caller leaves unset.
const (
	DefaultTimezone = "UTC"
	defaultPriority = 100
	defaultBacklog  = KeepLatest
)

// DefaultRetryDelays are those of a job that names none.
var DefaultRetryDelays = []time.Duration{time.Minute, 5 * time.Minute, 15 * time.Minute}

// Backlog says how many of a job's occurrences may wait for their turn.
type Backlog string

// The backlog policies.
const (
	KeepLatest Backlog = "keep_latest"
	KeepAll    Backlog = "keep_all"
)

// These pair stored names with the API's enums.
var (
	ScheduleTypes = convert.NewEnum[schedule.Kind, automationv1.ScheduleType]()
	Backlogs      = convert.NewEnum[Backlog, automationv1.Backlog]()
)

// Job is a command to send to one device on a schedule.
type Job struct {
	ID       int64
	DeviceID string
	Name     string
	Labels   map[string]string
	// OneOff says that the job carries a single manual run, and never fires.
	OneOff bool

	// Latitude and Longitude are where the sun rises and sets, if the schedule needs that.
	Latitude, Longitude *float64
	// These say that the zone, or the location, is a copy of the device's and changes with it.
	TimezoneFromDevice, LocationFromDevice bool
	// StartTimezone is the zone in which a recurrence rule got its start, if the job is now in another.
	StartTimezone string
	// Window confines the job's activities to a part of each day.
	Window schedule.Window

	ScheduleType       schedule.Kind
	ScheduleExpr       string
	Timezone           string
	ValidFrom, ValidTo *time.Time
	Enabled            bool
	Backlog            Backlog
	// NextRunAt is the first occurrence that has no run yet, except just after a burst has been published. It is nil if the job is not to fire again.
	NextRunAt *time.Time
	LastRunAt *time.Time
	// UnreadableSince is the occurrence at which the schedule could not be read. NextRunAt is then the next try.
	UnreadableSince *time.Time

	CommandType    string
	CommandPayload json.RawMessage
	Priority       int32
	Retry          column.Retry
	AckTimeout     time.Duration
	// MaxLateness is nil if the command type's limit applies.
	MaxLateness *time.Duration

	// Version counts callers' changes. It is the etag.
	Version              int64
	CreatedAt, UpdatedAt time.Time

	// previous is the version whose occurrences this one carries on, if only its zone or location may differ.
	previous *Job
}

// IDs returns the jobs' ids, in order.
func IDs(jobs []*Job) []int64 {
	ids := make([]int64, len(jobs))
	for i, job := range jobs {
		ids[i] = job.ID
	}

	return ids
}

// ByID indexes the jobs.
func ByID(jobs []*Job) map[int64]*Job {
	byID := make(map[int64]*Job, len(jobs))
	for _, job := range jobs {
		byID[job.ID] = job
	}

	return byID
}

// DeviceIDs returns the jobs' devices, each once.
func DeviceIDs(jobs ...*Job) []string {
	return list.Distinct(list.Map(jobs, func(job *Job) string { return job.DeviceID }))
}
