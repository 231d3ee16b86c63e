package main

import (
	"context"
	"fmt"
	"time"

	adminv1 "github.com/dakik-dev/dakik/gen/dakik/admin/v1"
	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	workflowv1 "github.com/dakik-dev/dakik/gen/dakik/workflow/v1"
)

// overview times what the panel's first page asks, and the lists that lead on from it.
func overview(ctx context.Context, r *rig) error {
	return compareHistories(ctx, r, "runs, executions, audit entries and alert items", (*history).fillOtherTables, overviewQuestions)
}

func overviewQuestions(time.Time) []question {
	return []question{
		{"GetStatus", func(ctx context.Context, h *history) error {
			_, err := h.Admin.GetStatus(ctx, &adminv1.GetStatusRequest{})

			return err
		}},
		// Only the lost runs have one. The failed bills were moved to another time, which passes for a redrive.
		pageQuestion("Open alerts", 1, func(ctx context.Context, h *history) (int, error) {
			page, err := h.Admin.ListAlerts(ctx, &adminv1.ListAlertsRequest{})

			return len(page.GetAlerts()), err
		}),
		pageQuestion("Resolved alerts", pageSize, func(ctx context.Context, h *history) (int, error) {
			page, err := h.Admin.ListAlerts(ctx, &adminv1.ListAlertsRequest{State: adminv1.AlertState_ALERT_STATE_RESOLVED})

			return len(page.GetAlerts()), err
		}),
		pageQuestion("A storm's items", pageSize, func(ctx context.Context, h *history) (int, error) {
			page, err := h.Admin.ListAlertItems(ctx, &adminv1.ListAlertItemsRequest{AlertId: h.stormID})

			return len(page.GetItems()), err
		}),
		pageQuestion("Holds in force", 1, func(ctx context.Context, h *history) (int, error) {
			page, err := h.Automation.ListHolds(ctx, &automationv1.ListHoldsRequest{PageSize: 100, ExcludeUpcoming: true})

			return len(page.GetHolds()), err
		}),
		pageQuestion("Any job", 1, func(ctx context.Context, h *history) (int, error) {
			page, err := h.Automation.ListJobs(ctx, &automationv1.ListJobsRequest{PageSize: 1, IncludeOneOff: true})

			return len(page.GetJobs()), err
		}),
		pageQuestion("Any workflow", 1, func(ctx context.Context, h *history) (int, error) {
			page, err := h.Workflow.ListWorkflows(ctx, &workflowv1.ListWorkflowsRequest{PageSize: 1})

			return len(page.GetWorkflows()), err
		}),
		pageQuestion("Any subscription", 0, func(ctx context.Context, h *history) (int, error) {
			page, err := h.Admin.ListSubscriptions(ctx, &adminv1.ListSubscriptionsRequest{PageSize: 1})

			return len(page.GetSubscriptions()), err
		}),
		pageQuestion("Faults", oldFaults, func(ctx context.Context, h *history) (int, error) {
			page, err := h.Automation.ListRuns(ctx, &automationv1.ListRunsRequest{FaultsOnly: true})

			return len(page.GetRuns()), err
		}),
		pageQuestion("A rare action", 1, func(ctx context.Context, h *history) (int, error) {
			page, err := h.Admin.ListAuditEntries(ctx, &adminv1.ListAuditEntriesRequest{Action: "CreateHold"})

			return len(page.GetEntries()), err
		}),
	}
}

func pageQuestion(label string, want int, count func(context.Context, *history) (int, error)) question {
	return question{label, func(ctx context.Context, h *history) error {
		found, err := count(ctx, h)
		if err == nil && found != want {
			return fmt.Errorf("the page has %d rows, and should have %d", found, want)
		}

		return err
	}}
}
