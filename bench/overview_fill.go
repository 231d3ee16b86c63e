package main

import (
	"context"
	"errors"

	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
)

// oldFaults is how many runs are faults. They are among the oldest, and too few to fill a page, so a scan would read all.
const oldFaults = 10

// fillOtherTables gives a history as many runs, audit entries and alert items as it has executions.
func (h *history) fillOtherTables(ctx context.Context) (err error) {
	if err := h.waterOnce(ctx); err != nil {
		return err
	}

	hold := &automationv1.Hold{DeviceIds: []string{deviceName(0)}, Reason: "repairs"}
	if _, err := h.Automation.CreateHold(ctx, &automationv1.CreateHoldRequest{Hold: hold}); err != nil {
		return err
	}

	for made := 1; made < h.billings; made *= 10 {
		if err := h.database.copyRunsWithoutFaults(ctx, made, 9); err != nil {
			return err
		}
	}

	rows := h.billings * billingSize

	if h.stormID, err = h.database.addAlertItems(ctx, rows); err != nil {
		return err
	}

	return errors.Join(h.database.addAuditEntries(ctx, rows), h.database.rest(ctx))
}

// waterOnce plays a real burst with as many runs as a billing has executions.
func (h *history) waterOnce(ctx context.Context) error {
	if err := h.createJobs(ctx, 0, billingSize); err != nil {
		return err
	}

	g, err := (&fleet{server: h.server, devices: billingSize}).connectGateway(ctx)
	if err != nil {
		return err
	}
	defer g.hangUp()

	if err := h.database.moveJobs(ctx, 1, billingSize, nextSecond()); err != nil {
		return err
	}

	all, err := g.receive(ctx, billingSize)
	if err != nil {
		return err
	}

	refusals := &automationv1.ReportResultsRequest{}
	for _, command := range all.commands[:oldFaults] {
		refusals.Results = append(refusals.Results, &automationv1.Result{
			RunId: command.GetRunId(), Attempt: command.GetAttempt(), Error: &automationv1.CommandError{Code: "DRY", Permanent: true},
		})
	}

	if _, err := h.Gateway.ReportResults(ctx, refusals); err != nil {
		return err
	}

	return errors.Join(g.answer(ctx, all.commands[oldFaults:]), h.database.awaitReportsTaken(ctx))
}
