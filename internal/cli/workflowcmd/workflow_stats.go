package workflowcmd

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"

	"google.golang.org/protobuf/types/known/timestamppb"

	workflowv1 "github.com/dakik-dev/dakik/gen/dakik/workflow/v1"
	"github.com/dakik-dev/dakik/internal/cli/arg"
	"github.com/dakik-dev/dakik/internal/cli/format"
	"github.com/dakik-dev/dakik/internal/cli/output"
	"github.com/dakik-dev/dakik/internal/cli/remote"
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
	from, fromErr := arg.ParseTime("--from", f.From, f.Timezone, schedule.StartOfDay)
	until, untilErr := arg.ParseTime("--until", f.Until, f.Timezone, schedule.EndOfDay)

	return from, until, cmp.Or(fromErr, untilErr)
}

type workflowStatsCommand struct {
	workflowName
	executionFilter

	PricePerTime       *float64      `group:"Cost comparison" and:"prices" placeholder:"PRICE" help:"The price of one --time-unit of running time."`
	PricePerTransition *float64      `group:"Cost comparison" and:"prices" placeholder:"PRICE" help:"The price of one transition."`
	TimeUnit           *arg.Duration `group:"Cost comparison" placeholder:"DURATION" help:"What --price-per-time pays for. Default: 1s."`
	WaitMultiplier     *float64      `group:"Cost comparison" placeholder:"FACTOR" help:"Price the executions as if they had waited this many times as long."`
}

func (*workflowStatsCommand) Help() string {
	return `With prices, it compares running each execution inside one function with orchestrating it:

    dakik workflow stats billing --price-per-time 1 --price-per-transition 0.25 --wait-multiplier 20`
}

func (c *workflowStatsCommand) Run(ctx context.Context, server *remote.Server) error {
	from, until, err := c.period()
	if err != nil {
		return err
	}

	request := &workflowv1.GetWorkflowStatsRequest{Workflow: c.Name, Version: c.Version, StartedFrom: from, StartedBefore: until}

	if c.PricePerTime != nil {
		request.Prices = &workflowv1.Prices{
			PerTimeUnit: *c.PricePerTime, PerTransition: *c.PricePerTransition, TimeUnit: c.TimeUnit.Proto(), WaitMultiplier: c.WaitMultiplier,
		}
	} else if c.TimeUnit != nil || c.WaitMultiplier != nil {
		return errors.New("the cost comparison needs --price-per-time and --price-per-transition")
	}

	response, err := remote.Call(ctx, server, server.Workflow.GetWorkflowStats, request)
	if err != nil {
		return err
	}

	return server.Show(response, append(statsRows(response), costRows(response)...))
}

func statsRows(stats *workflowv1.GetWorkflowStatsResponse) output.Table {
	rows := output.Details(output.Table{
		{"Executions", format.Int(stats.GetExecutions())},
		{"Running", format.Int(stats.GetRunning())},
		{"Succeeded", format.Int(stats.GetSucceeded())},
		{"Failed", format.Int(stats.GetFailed())},
		{"Cancelled", format.Int(stats.GetCancelled())},
		{"Needing an operator", format.Int(stats.GetNeedingOperator())},
		{"Steps undone", format.Int(stats.GetCompensationSteps())},
		{"Transitions", format.Int(stats.GetTransitions())},
		{"Work time", format.Elapsed(stats.GetWorkTime())},
		{"Wait time", format.Elapsed(stats.GetWaitTime())},
		{"Wall time", format.Elapsed(stats.GetWallTime())},
		{"Longest", format.Elapsed(stats.GetLongestExecution())},
		{"Saved by redrive", format.Elapsed(stats.GetWorkSavedByRedrive())},
	})

	rows = append(rows, nil, []string{"STEP", "REACHED", "ATTEMPTS", "ERRORS", "PER REACHED", "WORK"})

	for _, step := range stats.GetSteps() {
		rows = append(rows, []string{
			step.GetName(), format.Int(step.GetReached()), format.Int(step.GetAttempts()), format.Int(step.GetErrors()),
			fmt.Sprintf("%.2f", step.GetAttemptsPerReached()), format.Elapsed(step.GetWorkTime()),
		})
	}

	return rows
}

func costRows(stats *workflowv1.GetWorkflowStatsResponse) output.Table {
	cost := stats.GetCost()
	if cost == nil {
		return nil
	}

	// Prices may be millionths, so it is the significant digits that are limited and not the decimals.
	amount := func(value float64) string { return strconv.FormatFloat(value, 'g', 12, 64) }

	rows := output.Table{
		nil,
		{"RUN", "COST", "SLOT TIME"},
		{"in one function", amount(cost.GetInFunction()), format.Elapsed(cost.GetFunctionSlotTime())},
		{"orchestrated", amount(cost.GetOrchestrated()), format.Elapsed(stats.GetWorkTime())},
	}

	if wait := cost.GetBreakEvenWait(); wait != nil {
		rows = append(rows, nil, []string{"Orchestrating is cheaper beyond a total wait of " + format.Elapsed(wait) + "."})
	}

	return rows
}
