package automation

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/dakik-dev/dakik/ent/hold"
	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/internal/api/apierror"
	"github.com/dakik-dev/dakik/internal/api/convert"
	"github.com/dakik-dev/dakik/internal/api/scope"
	"github.com/dakik-dev/dakik/internal/automation/forecast"
	"github.com/dakik-dev/dakik/internal/automation/jobdef"
	"github.com/dakik-dev/dakik/internal/automation/run"
	"github.com/dakik-dev/dakik/internal/automation/store"
	"github.com/dakik-dev/dakik/internal/list"
	"github.com/dakik-dev/dakik/internal/postgres"
)

const (
	defaultForecast     = 7 * 24 * time.Hour
	longestForecast     = 366 * 24 * time.Hour
	defaultForecastRuns = 10_000
	maxForecastDevices  = 20_000
	maxForecastJobs     = 100_000

	// firstDraftID puts the jobs that have not been saved after all others, as their ids will.
	firstDraftID = math.MaxInt64 / 2
)

// forecastQuery says which devices a forecast is for, and what it tries out.
type forecastQuery struct {
	labels   map[string]string
	deviceID string
	// drafts take the place of the jobs that have their ids, and deleted are left out. With any, the devices are theirs.
	drafts, deleted []*jobdef.Job

	forecast.View
}

// Forecast says what will become of the starts of the coming days.
func (s *Service) Forecast(ctx context.Context, request *automationv1.ForecastRequest) (*automationv1.ForecastResponse, error) {
	now := s.now()
	query := forecastQuery{labels: request.GetLabels(), deviceID: request.GetDeviceId()}
	query.GroupBy, query.MaxRuns = request.GetGroupBy(), cmp.Or(int(request.GetMaxRuns()), defaultForecastRuns)

	if query.From = *cmp.Or(convert.Time(request.GetFrom(), time.Microsecond), &now); !query.From.After(now) {
		query.From, query.FromNow = now, true
	}

	duration := cmp.Or(request.GetDuration().AsDuration(), defaultForecast)

	switch query.Until = *cmp.Or(convert.Time(request.GetUntil(), time.Microsecond), new(query.From.Add(duration))); {
	case request.GetUntil() != nil && request.GetDuration() != nil:
		return nil, apierror.Invalid("duration", "give duration or until, and not both")
	case !query.Until.After(query.From):
		return nil, apierror.Invalid("until", "must be after %s, where the forecast begins", query.From.UTC().Format(time.RFC3339))
	case query.Until.Sub(now) > longestForecast:
		return nil, apierror.Invalid("until", "is more than a year ahead")
	}

	for i, message := range request.GetJobs() {
		draft, err := s.draftOf(ctx, message, now)
		if err != nil {
			return nil, apierror.Under(fmt.Sprintf("jobs[%d]", i), err)
		}

		query.drafts = append(query.drafts, draft)
	}

	response, err := s.forecast(ctx, query)
	if tooLargeToForecast(err) {
		return nil, apierror.Invalid("until", "the forecast would be of more than %d devices, %d jobs or %d runs, with those that share their limits, "+
			"or too many runs pile up waiting; choose fewer devices or a shorter period", maxForecastDevices, maxForecastJobs, forecast.MaxRuns)
	}

	return response, err
}

func tooLargeToForecast(err error) bool {
	return errors.Is(err, store.ErrTooManyRows) || errors.Is(err, forecast.ErrTooLarge)
}

// draftOf returns a job as CreateJob would store it or, if it has an id, as UpdateJob would with every field.
func (s *Service) draftOf(ctx context.Context, message *automationv1.Job, now time.Time) (*jobdef.Job, error) {
	catalog, err := s.catalogs.Read(ctx, s.db)
	if err != nil {
		return nil, err
	}

	if _, err := checkNewJobsInScope(ctx, s.db, &jobdef.Job{DeviceID: message.GetDeviceId()}); err != nil {
		return nil, err
	}

	sites, err := store.LoadSites(ctx, s.db, []string{message.GetDeviceId()})
	if err != nil {
		return nil, err
	}

	if message.GetId() == 0 {
		job, err := jobdef.Decode(message, catalog.Types, now)
		if err != nil {
			return nil, err
		}

		job.Inherit(sites[job.DeviceID])

		return job, job.StartSchedule(now)
	}

	old, err := store.GetJob(ctx, s.db, message.GetId())
	if err == nil && old.DeviceID != message.GetDeviceId() {
		err = apierror.NotFound("job", message.GetId())
	}

	if err != nil {
		return nil, err
	}

	return jobdef.Revise(old, message, sites[old.DeviceID], catalog.Types, now)
}

// forecastImport returns the week in which an import first takes effect, or nil if nothing changes or that is too much to work out.
func (s *Service) forecastImport(ctx context.Context, drafts, deleted []*jobdef.Job) (*automationv1.ForecastSummary, error) {
	if count := len(drafts) + len(deleted); count == 0 || count > maxForecastJobs {
		return nil, nil
	}

	from := s.now()

	// A season is planned in winter.
	if coming := list.Filter(drafts, func(job *jobdef.Job) bool { return job.NextRunAt != nil && job.NextRunAt.Sub(from) < longestForecast }); len(coming) > 0 {
		from = *slices.MinFunc(coming, func(a, b *jobdef.Job) int { return a.NextRunAt.Compare(*b.NextRunAt) }).NextRunAt
	}

	response, err := s.forecast(ctx, forecastQuery{drafts: drafts, deleted: deleted, View: forecast.View{From: from, Until: from.Add(defaultForecast)}})
	if tooLargeToForecast(err) {
		return nil, nil
	}

	return response.GetSummary(), err
}

func (s *Service) forecast(ctx context.Context, query forecastQuery) (*automationv1.ForecastResponse, error) {
	// One at a time leaves the dispatcher its processors.
	select {
	case s.forecasting <- struct{}{}:
		defer func() { <-s.forecasting }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}

	var state *forecast.State

	err := store.SnapshotTx(ctx, s.db, func(tx *postgres.Tx) (err error) {
		state, err = s.readForForecast(ctx, tx, &query)

		return err
	})
	if err != nil {
		return nil, err
	}

	state.Jobs, query.Drafts = withDrafts(state.Jobs, query.drafts, query.deleted)

	entries, err := forecast.Run(ctx, state, query.Until)
	if err != nil {
		return nil, err
	}

	return query.Report(entries), nil
}

// readForForecast also sets the devices that the query shows.
func (s *Service) readForForecast(ctx context.Context, tx *postgres.Tx, query *forecastQuery) (*forecast.State, error) {
	catalog, err := s.catalogs.ReadIn(ctx, tx)
	if err != nil {
		return nil, err
	}

	devices, err := query.readDevices(ctx, tx, catalog.Limits)
	if err != nil {
		return nil, err
	}

	state := &forecast.State{Now: s.now(), Types: catalog.Types, Limits: catalog.Limits, Adjustments: catalog.Adjustments}
	state.Devices = list.Map(slices.Sorted(maps.Keys(devices)), func(id string) *run.Device { return devices[id] })

	if state.Jobs, err = store.LoadWork(ctx, tx, devices, maxForecastJobs); err != nil {
		return nil, err
	}

	if state.NextHasRun, err = store.NextHaveRuns(ctx, tx, state.Jobs, state.Now); err != nil {
		return nil, err
	}

	limited := list.Filter(state.Jobs, func(job *jobdef.Job) bool { return len(devices[job.DeviceID].Limits) > 0 })
	if state.Previous, err = store.LatestWaits(ctx, tx, limited, state.Now); err != nil {
		return nil, err
	}

	if state.LatestStarts, err = store.LatestStarts(ctx, tx, store.GroupsOf(state.Devices), catalog.Limits); err != nil {
		return nil, err
	}

	holds, err := tx.Hold.Query().Where(hold.ReleasedAtIsNil(), hold.Or(hold.UntilIsNil(), hold.UntilGT(state.Now)),
		hold.Or(hold.StartsAtIsNil(), hold.StartsAtLT(query.Until.Add(forecast.Overrun)))).All(ctx)

	for _, row := range holds {
		if state.Holds = append(state.Holds, holdOf(row)); row.AwaitsStart {
			state.Unstarted = append(state.Unstarted, holdOf(row))
		}
	}

	return state, err
}

// readDevices returns all that the forecast must simulate, and notes those that the caller gets to see.
func (q *forecastQuery) readDevices(ctx context.Context, tx *postgres.Tx, limits run.Limits) (devices store.Devices, err error) {
	ids := jobdef.DeviceIDs(slices.Concat(q.drafts, q.deleted)...)

	switch {
	case q.deviceID != "":
		if _, err = visibleDevice(ctx, tx, q.deviceID); !slices.Contains(ids, q.deviceID) {
			ids = append(ids, q.deviceID)
		}
	case len(ids) == 0:
		labels := map[string]string{}
		maps.Copy(labels, q.labels)
		maps.Copy(labels, scope.From(ctx))

		ids, err = store.DeviceIDsWith(ctx, tx, labels, "", nil, maxForecastDevices+1)
	}

	if err == nil {
		devices, err = store.LoadWithGroups(ctx, tx, ids, limits, maxForecastDevices)
	}

	q.Devices = maps.Clone(devices)
	maps.DeleteFunc(q.Devices, func(id string, d *run.Device) bool {
		return q.deviceID != "" && id != q.deviceID || !scope.Scope(q.labels).Includes(d.Labels) || !scope.From(ctx).Includes(d.Labels)
	})

	return devices, err
}

// withDrafts also returns the id to show for each draft.
func withDrafts(jobs, drafts, deleted []*jobdef.Job) ([]*jobdef.Job, map[int64]int64) {
	byID, shown := jobdef.ByID(jobs), map[int64]int64{}

	for _, job := range deleted {
		if stored := byID[job.ID]; stored != nil {
			stored.NextRunAt = nil
		}
	}

	for i, draft := range drafts {
		job := *draft
		job.ID = cmp.Or(job.ID, firstDraftID+int64(i))
		byID[job.ID], shown[job.ID] = &job, draft.ID
	}

	return slices.Collect(maps.Values(byID)), shown
}
