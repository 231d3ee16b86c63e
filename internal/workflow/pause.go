package workflow

import (
	"context"

	workflowv1 "github.com/dakik-dev/dakik/gen/dakik/workflow/v1"
	"github.com/dakik-dev/dakik/internal/audit"
	"github.com/dakik-dev/dakik/internal/postgres"
	"github.com/dakik-dev/dakik/internal/workflow/store"
)

// PauseWorkflow stops a workflow's schedules and forward steps. It touches no execution: each finds the pause when it
// is about to begin an attempt.
func (s *Service) PauseWorkflow(ctx context.Context, request *workflowv1.PauseWorkflowRequest) (*workflowv1.PauseWorkflowResponse, error) {
	state, err := s.setPaused(ctx, "PauseWorkflow", request.GetWorkflow(), true)

	return &workflowv1.PauseWorkflowResponse{State: state}, err
}

// ResumeWorkflow ends a pause. The leader then wakes the executions that it stopped.
func (s *Service) ResumeWorkflow(ctx context.Context, request *workflowv1.ResumeWorkflowRequest) (*workflowv1.ResumeWorkflowResponse, error) {
	state, err := s.setPaused(ctx, "ResumeWorkflow", request.GetWorkflow(), false)

	return &workflowv1.ResumeWorkflowResponse{State: state}, err
}

func (s *Service) setPaused(ctx context.Context, action, name string, paused bool) (state *workflowv1.WorkflowState, err error) {
	err = s.operatorDB.Tx(ctx, func(tx *postgres.Tx) error {
		if err := store.LockDefinitions(ctx, tx); err != nil {
			return err
		}

		row, err := findWorkflow(ctx, tx.Client, name)
		if err != nil {
			return err
		}

		states, err := workflowStates(ctx, tx.Client, row)
		if state = states[row.ID]; err != nil || row.Paused == paused {
			return err
		}

		if err := tx.Workflow.UpdateOneID(row.ID).SetPaused(paused).Exec(ctx); err != nil {
			return err
		}

		state.Paused = paused

		tx.Notify(TimerTopic)
		tx.Notify(ScheduleTopic)

		return audit.Record(ctx, tx, s.now(), action, audit.Change{
			Resource: audit.Resource("workflows", name),
			Before:   &workflowv1.WorkflowState{Name: name, Paused: !paused},
			After:    &workflowv1.WorkflowState{Name: name, Paused: paused},
		})
	})

	return state, err
}
