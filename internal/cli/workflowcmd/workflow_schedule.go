package workflowcmd

import (
	"cmp"
	"context"

	workflowv1 "github.com/dakik-dev/dakik/gen/dakik/workflow/v1"
	"github.com/dakik-dev/dakik/internal/api/convert"
	"github.com/dakik-dev/dakik/internal/cli/format"
	"github.com/dakik-dev/dakik/internal/cli/output"
	"github.com/dakik-dev/dakik/internal/cli/remote"
	"github.com/dakik-dev/dakik/internal/list"
)

var missPhrases = map[workflowv1.MissReason]string{
	workflowv1.MissReason_MISS_REASON_OVERTAKEN:        "a newer occurrence came first",
	workflowv1.MissReason_MISS_REASON_SCHEDULE_CHANGED: "the schedule was changed or removed",
	workflowv1.MissReason_MISS_REASON_UNREADABLE:       "the server could not read the schedule",
	workflowv1.MissReason_MISS_REASON_RESTORED:         "it may have run in the time that the database lost",
	workflowv1.MissReason_MISS_REASON_TOO_LATE:         "later than the schedule's max_lateness",
	workflowv1.MissReason_MISS_REASON_KEY_HELD:         "another execution held the key",
	workflowv1.MissReason_MISS_REASON_INVALID_KEY:      "the schedule's input gives no key",
}

type workflowSchedulesCommand struct{ workflowName }

func (c *workflowSchedulesCommand) Run(ctx context.Context, server *remote.Server) error {
	response, err := remote.Call(ctx, server, server.Workflow.GetWorkflow, &workflowv1.GetWorkflowRequest{Workflow: c.Name})
	if err != nil {
		return err
	}

	var rows output.Table

	written, states := response.GetWorkflow().GetSchedules(), response.GetState().GetSchedules()

	for i, state := range states[:min(len(states), len(written))] {
		given := written[i]
		byDefault := state.GetMaxLateness() != nil && given.GetMaxLateness() == nil

		rows = append(rows, list.Map([]string{
			format.ID(state.GetId()),
			format.Join(" ", format.Enum(given.GetScheduleType()), given.GetScheduleExpr(), given.GetTimezone(), format.Location(given.GetLocation())),
			format.Time(state.GetNextAt()), format.Time(state.GetLastAt()),
			cmp.Or(convert.DurationText(state.GetMaxLateness()), "no limit") + format.If(byDefault, " (default)"),
			format.Time(given.GetValidFrom()), format.Time(given.GetValidTo()),
		}, format.OrDash))
	}

	if state := workflowState(response.GetState()); state != "active" {
		server.Note("The workflow is %s, so its schedules start nothing.", state)
	}

	return server.ShowList(response, "schedules", "ID,SCHEDULE,NEXT,LAST,MAX LATENESS,VALID FROM,VALID TO", rows)
}

type workflowMissedCommand struct {
	workflowName
	remote.LimitFlag
}

func (c *workflowMissedCommand) Run(ctx context.Context, server *remote.Server) error {
	response, err := remote.ListPages(ctx, server, server.Workflow.ListMissedOccurrences,
		&workflowv1.ListMissedOccurrencesRequest{Workflow: c.Name}, c.Limit)
	if err != nil {
		return err
	}

	return server.ShowList(response, "missed occurrences", "SCHEDULE,FIRST,COUNT,RECORDED,REASON,DETAIL",
		list.Map(response.GetMissedOccurrences(), func(missed *workflowv1.MissedOccurrences) []string {
			return []string{
				format.ID(missed.GetScheduleId()), format.Time(missed.GetFirstAt()), format.Int(missed.GetMissedCount()),
				format.Time(missed.GetRecordedAt()), format.Enum(missed.GetReason()), missPhrases[missed.GetReason()],
			}
		}))
}
