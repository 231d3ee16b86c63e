package workflow

import (
	"cmp"
	"context"
	"math"

	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/dakik-dev/dakik/ent"
	"github.com/dakik-dev/dakik/ent/workflow"
	"github.com/dakik-dev/dakik/ent/workflowschedule"
	"github.com/dakik-dev/dakik/ent/workflowversion"
	apiv1 "github.com/dakik-dev/dakik/gen/dakik/api/v1"
	workflowv1 "github.com/dakik-dev/dakik/gen/dakik/workflow/v1"
	"github.com/dakik-dev/dakik/internal/api/apierror"
	"github.com/dakik-dev/dakik/internal/api/convert"
	"github.com/dakik-dev/dakik/internal/api/page"
	"github.com/dakik-dev/dakik/internal/list"
)

// versionsAtOnce bounds the memory of a page, since each may have 256 KiB.
const versionsAtOnce = 100

// GetWorkflow returns a definition, and where its workflow stands.
func (s *Service) GetWorkflow(ctx context.Context, request *workflowv1.GetWorkflowRequest) (*workflowv1.GetWorkflowResponse, error) {
	of, err := findWorkflow(ctx, s.db.Client, request.GetWorkflow())
	if err != nil {
		return nil, err
	}

	version := cmp.Or(request.GetVersion(), of.Version)

	wanted, err := s.findVersion(ctx, of, version)
	if err != nil {
		return nil, err
	}

	before := &definition{}

	if version > 1 {
		if before, err = s.findVersion(ctx, of, version-1); err != nil {
			return nil, err
		}
	}

	states, err := describeWorkflows(ctx, s.db.Client, of)

	return &workflowv1.GetWorkflowResponse{
		Workflow: wanted.source, Version: version, State: states[of.ID], Changes: diff(before.source, wanted.source),
	}, err
}

// ListWorkflows lists workflows by name.
func (s *Service) ListWorkflows(ctx context.Context, request *workflowv1.ListWorkflowsRequest) (*workflowv1.ListWorkflowsResponse, error) {
	wanted, err := page.Parse[string](request)
	if err != nil {
		return nil, err
	}

	rows, err := s.db.Workflow.Query().Where(workflow.NameGT(wanted.AfterOr(""))).Order(workflow.ByName()).Limit(wanted.Limit()).All(ctx)
	if err != nil {
		return nil, err
	}

	states, err := describeWorkflows(ctx, s.db.Client, rows...)

	workflows, next := page.Fill(wanted, rows,
		func(row *ent.Workflow) string { return row.Name }, func(row *ent.Workflow) *workflowv1.WorkflowState { return states[row.ID] })

	return &workflowv1.ListWorkflowsResponse{Workflows: workflows, NextPageToken: next}, err
}

// ListWorkflowVersions lists a workflow's versions, newest first.
func (s *Service) ListWorkflowVersions(
	ctx context.Context, request *workflowv1.ListWorkflowVersionsRequest,
) (*workflowv1.ListWorkflowVersionsResponse, error) {
	wanted, err := page.Parse[int32](request)
	if err != nil {
		return nil, err
	}

	of, err := findWorkflow(ctx, s.db.Client, request.GetWorkflow())
	if err != nil {
		return nil, err
	}

	wanted = wanted.AtMost(versionsAtOnce)

	rows, err := s.db.WorkflowVersion.Query().
		Where(workflowversion.WorkflowID(of.ID), workflowversion.VersionLT(wanted.AfterOr(math.MaxInt32))).
		Order(ent.Desc(workflowversion.FieldVersion)).Limit(wanted.Limit()).All(ctx)

	versions, next := page.Fill(wanted, rows,
		func(row *ent.WorkflowVersion) int32 { return row.Version },
		func(row *ent.WorkflowVersion) *workflowv1.WorkflowVersion {
			source, decodeErr := decodeDefinition(row)
			err = cmp.Or(err, decodeErr)

			return &workflowv1.WorkflowVersion{Version: row.Version, Workflow: source, AppliedBy: row.AppliedBy, AppliedAt: timestamppb.New(row.AppliedAt)}
		})

	return &workflowv1.ListWorkflowVersionsResponse{Versions: versions, NextPageToken: next}, err
}

func findWorkflow(ctx context.Context, from *ent.Client, name string) (*ent.Workflow, error) {
	row, err := from.Workflow.Query().Where(workflow.Name(name)).Only(ctx)
	if ent.IsNotFound(err) {
		return nil, apierror.New(apiv1.ErrorReason_ERROR_REASON_NOT_FOUND, "there is no workflow named %q", name)
	}

	return row, err
}

func (s *Service) findCurrent(ctx context.Context, from *ent.Client, name string) (*ent.Workflow, *definition, error) {
	row, err := findWorkflow(ctx, from, name)
	if err != nil {
		return nil, nil, err
	}

	current, err := s.definitionOf(ctx, from, row.ID, row.Version)

	return row, current, err
}

func (s *Service) findVersion(ctx context.Context, of *ent.Workflow, version int32) (*definition, error) {
	if version > of.Version {
		return nil, apierror.New(apiv1.ErrorReason_ERROR_REASON_NOT_FOUND, "%s has no version %d; its latest is %d", of.Name, version, of.Version)
	}

	return s.definitionOf(ctx, s.db.Client, of.ID, version)
}

func describeWorkflows(ctx context.Context, from *ent.Client, rows ...*ent.Workflow) (map[int64]*workflowv1.WorkflowState, error) {
	states := make(map[int64]*workflowv1.WorkflowState, len(rows))

	for _, row := range rows {
		states[row.ID] = &workflowv1.WorkflowState{
			Name: row.Name, Version: row.Version, Description: row.Description, Paused: row.Paused,
			Etag: convert.Etag(row.Version), CreatedAt: timestamppb.New(row.CreatedAt),
		}
	}

	schedules, err := from.WorkflowSchedule.Query().
		Where(workflowschedule.WorkflowIDIn(list.Map(rows, func(row *ent.Workflow) int64 { return row.ID })...)).
		Order(workflowschedule.ByPosition()).All(ctx)

	for _, row := range schedules {
		state := states[row.WorkflowID]
		state.Schedules = append(state.Schedules, &workflowv1.ScheduleState{Id: row.ID, NextAt: convert.Timestamp(row.NextAt), LastAt: convert.Timestamp(row.LastAt)})
	}

	return states, err
}
