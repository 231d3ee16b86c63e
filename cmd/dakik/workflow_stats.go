package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"

	"google.golang.org/protobuf/types/known/timestamppb"

	workflowv1 "github.com/dakik-dev/dakik/gen/dakik/workflow/v1"
	"github.com/dakik-dev/dakik/internal/schedule"
)

// executionFilter is what the statistics and the list of executions have in common.
type executionFilter struct {
	Version  int32   `placeholder:"NUMBER" help:"Only the executions of this version."`
	From     *string `placeholder:"TIME" help:"Only those that started at or after this time, or on or after this date."`
	Until    *string `placeholder:"TIME" help:"Only those that started before this time, or before the end of this date."`
	Timezone string  `placeholder:"ZONE" help:"The zone of a time that has no offset, as in Europe/Istanbul."`
}

func (f executionFilter) period() (from, until *timestamppb.Timestamp, err error) {
	from, fromErr := readMoment("--from", f.From, f.Timezone, schedule.StartOfDay)
	until, untilErr := readMoment("--until", f.Until, f.Timezone, schedule.EndOfDay)

	return from, until, cmp.Or(fromErr, untilErr)
}

type workflowStatsCommand struct {
	workflowName
	executionFilter

	PricePerTime       *float64  `group:"Cost comparison" and:"prices" placeholder:"PRICE" help:"The price of one --time-unit of running time."`
	PricePerTransition *float64  `group:"Cost comparison" and:"prices" placeholder:"PRICE" help:"The price of one transition."`
	TimeUnit           *duration `group:"Cost comparison" placeholder:"DURATION" help:"What --price-per-time pays for. Default: 1s."`
	WaitMultiplier     *float64  `group:"Cost comparison" placeholder:"FACTOR" help:"Price the executions as if they had waited this many times as long."`
}

func (*workflowStatsCommand) Help() string {
	return `With prices, it compares running each execution inside one function with orchestrating it:

    dakik workflow stats billing --price-per-time 1 --price-per-transition 0.25 --wait-multiplier 20`
}

func (c *workflowStatsCommand) Run(ctx context.Context, server *remote) error {
	from, until, err := c.period()
	if err != nil {
		return err
	}

	request := &workflowv1.GetWorkflowStatsRequest{Workflow: c.Name, Version: c.Version, StartedFrom: from, StartedBefore: until}

	if c.PricePerTime != nil {
		request.Prices = &workflowv1.Prices{
			PerTimeUnit: *c.PricePerTime, PerTransition: *c.PricePerTransition, TimeUnit: c.TimeUnit.message(), WaitMultiplier: c.WaitMultiplier,
		}
	} else if c.TimeUnit != nil || c.WaitMultiplier != nil {
		return errors.New("the cost comparison needs --price-per-time and --price-per-transition")
	}

	response, err := call(ctx, server, server.Workflow.GetWorkflowStats, request)
	if err != nil {
		return err
	}

	return server.show(response, append(statsRows(response), costRows(response)...))
}

func statsRows(stats *workflowv1.GetWorkflowStatsResponse) table {
	rows := details(table{
		{"Executions", numberText(stats.GetExecutions())},
		{"Running", numberText(stats.GetRunning())},
		{"Succeeded", numberText(stats.GetSucceeded())},
		{"Failed", numberText(stats.GetFailed())},
		{"Cancelled", numberText(stats.GetCancelled())},
		{"Needing an operator", numberText(stats.GetNeedingOperator())},
		{"Steps undone", numberText(stats.GetCompensationSteps())},
		{"Transitions", numberText(stats.GetTransitions())},
		{"Work time", measuredText(stats.GetWorkTime())},
		{"Wait time", measuredText(stats.GetWaitTime())},
		{"Wall time", measuredText(stats.GetWallTime())},
		{"Longest", measuredText(stats.GetLongestExecution())},
		{"Saved by redrive", measuredText(stats.GetWorkSavedByRedrive())},
	})

	rows = append(rows, nil, []string{"STEP", "REACHED", "ATTEMPTS", "ERRORS", "PER REACHED", "WORK"})

	for _, step := range stats.GetSteps() {
		rows = append(rows, []string{
			step.GetName(), numberText(step.GetReached()), numberText(step.GetAttempts()), numberText(step.GetErrors()),
			fmt.Sprintf("%.2f", step.GetAttemptsPerReached()), measuredText(step.GetWorkTime()),
		})
	}

	return rows
}

func costRows(stats *workflowv1.GetWorkflowStatsResponse) table {
	cost := stats.GetCost()
	if cost == nil {
		return nil
	}

	// Prices may be millionths, so it is the significant digits that are limited and not the decimals.
	amount := func(value float64) string { return strconv.FormatFloat(value, 'g', 12, 64) }

	rows := table{
		nil,
		{"RUN", "COST", "SLOT TIME"},
		{"in one function", amount(cost.GetInFunction()), measuredText(cost.GetFunctionSlotTime())},
		{"orchestrated", amount(cost.GetOrchestrated()), measuredText(stats.GetWorkTime())},
	}

	if wait := cost.GetBreakEvenWait(); wait != nil {
		rows = append(rows, nil, []string{"Orchestrating is cheaper beyond a total wait of " + measuredText(wait) + "."})
	}

	return rows
}
