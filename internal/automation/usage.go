package automation

import (
	"context"
	"slices"
	"time"

	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/internal/api/convert"
	"github.com/dakik-dev/dakik/internal/api/page"
	"github.com/dakik-dev/dakik/internal/api/scope"
	"github.com/dakik-dev/dakik/internal/automation/store"
	"github.com/dakik-dev/dakik/internal/automation/usage"
	"github.com/dakik-dev/dakik/internal/list"
)

// usageBatch is how many devices one statement sums.
const usageBatch = 500

// GetUsage sums the hours and the outputs of a period.
func (s *Service) GetUsage(ctx context.Context, request *automationv1.GetUsageRequest) (*automationv1.GetUsageResponse, error) {
	wanted, err := page.Parse[usage.Key](request)
	if err != nil {
		return nil, err
	}

	if err := checkPeriod(request); err != nil {
		return nil, err
	}

	query := usageQuery(request, scope.From(ctx), s.now())

	sums, totals, err := s.sumUsage(ctx, query, wanted, !request.GetOmitTotals())
	if err != nil {
		return nil, err
	}

	usages, next := page.Fill(wanted, sums.Sorted(), func(sum *usage.Sum) usage.Key { return sum.Key }, func(sum *usage.Sum) *automationv1.Usage {
		message := sum.Message()
		if query.GroupBy == "" {
			message.DeviceId = sum.Group
		} else {
			message.Group = sum.Group
		}

		return message
	})

	return &automationv1.GetUsageResponse{Usages: usages, NextPageToken: next, Totals: list.Map(totals.Sorted(), (*usage.Sum).Message)}, nil
}

func usageQuery(request *automationv1.GetUsageRequest, limit scope.Scope, now time.Time) store.UsageQuery {
	query := store.UsageQuery{
		From: *convert.Time(request.GetFrom(), time.Microsecond), Until: now, StartedBefore: now.Add(time.Microsecond),
		DeviceID: request.GetDeviceId(), CommandType: request.GetCommandType(), Labels: request.GetLabels(), Scope: limit,
		GroupBy: request.GetGroupBy(),
	}

	if until := convert.Time(request.GetUntil(), time.Microsecond); until != nil && !until.After(now) {
		query.Until, query.StartedBefore = *until, *until
	}

	return query
}

// sumUsage returns at least the sums that fill the page, and none from before it.
func (s *Service) sumUsage(
	ctx context.Context, query store.UsageQuery, wanted page.Page[usage.Key], withTotals bool,
) (sums, totals usage.Sums, err error) {
	if !query.From.Before(query.StartedBefore) {
		return nil, nil, nil
	}

	after, firstGroup := wanted.AfterOr(usage.Key{}), ""
	if !withTotals {
		firstGroup = after.Group
	}

	devices, err := store.DevicesToSum(ctx, s.db, query, firstGroup)
	if err != nil {
		return nil, nil, err
	}

	sums, totals = usage.Sums{}, usage.Sums{}
	lastGroup := ""

	for some := range slices.Chunk(devices, usageBatch) {
		full := len(sums) >= wanted.Limit() && some[0].Group != lastGroup
		if full && !withTotals {
			break
		}

		groups := make(map[string]string, len(some))
		for _, device := range some {
			groups[device.ID] = device.Group
		}

		parts, err := store.SumUsage(ctx, s.db, query, list.Map(some, func(d *store.GroupedDevice) string { return d.ID }))
		if err != nil {
			return nil, nil, err
		}

		for _, part := range parts {
			if withTotals {
				totals.Add("", part)
			}

			if key := (usage.Key{Group: groups[part.Group], CommandType: part.CommandType}); !full && key.Compare(after) > 0 {
				sums.Add(key.Group, part)
			}
		}

		if !full {
			lastGroup = some[len(some)-1].Group
		}
	}

	return sums, totals, nil
}
