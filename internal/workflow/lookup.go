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
	"github.com/dakik-dev/dakik/internal/workflow/definition"
	"github.com/dakik-dev/dakik/internal/workflow/store"
)

// maxVersionsPerPage bounds the memory of a page, since each may have 256 KiB.
const maxVersionsPerPage = 100

// GetWorkflow returns a definition, and where its workflow stands.
func (s *Service) GetWorkflow(ctx context.Context, request *workflowv1.GetWorkflowRequest) (*workflowv1.GetWorkflowResponse, error) {
	found, err := findWorkflow(ctx, s.db.Client, request.GetWorkflow())
	if err != nil {
		return nil, err
	}

	version := cmp.Or(request.GetVersion(), found.Version)

	wanted, err := s.findVersion(ctx, found, version)
	if err != nil {
		return nil, err
	}

	before := &definition.Definition{}

	if version > 1 {
		if before, err = s.findVersion(ctx, found, version-1); err != nil {
			return nil, err
		}
	}

	states, err := workflowStates(ctx, s.db.Client, found)

	return &workflowv1.GetWorkflowResponse{
		Workflow: wanted.Source, Version: version, State: states[found.ID], Changes: definition.Diff(before.Source, wanted.Source),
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

	states, err := workflowStates(ctx, s.db.Client, rows...)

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

	found, err := findWorkflow(ctx, s.db.Client, request.GetWorkflow())
	if err != nil {
		return nil, err
	}

	wanted = wanted.AtMost(maxVersionsPerPage)

	rows, err := s.db.WorkflowVersion.Query().
		Where(workflowversion.WorkflowID(found.ID), workflowversion.VersionLT(wanted.AfterOr(math.MaxInt32))).
		Order(ent.Desc(workflowversion.FieldVersion)).Limit(wanted.Limit()).All(ctx)

	versions, next := page.Fill(wanted, rows,
		func(row *ent.WorkflowVersion) int32 { return row.Version },
		func(row *ent.WorkflowVersion) *workflowv1.WorkflowVersion {
			source, decodeErr := store.DecodeVersion(row)
			err = cmp.Or(err, decodeErr)

			return &workflowv1.WorkflowVersion{Version: row.Version, Workflow: source, AppliedBy: row.AppliedBy, AppliedAt: timestamppb.New(row.AppliedAt)}
		})

	return &workflowv1.ListWorkflowVersionsResponse{Versions: versions, NextPageToken: next}, err
}

func findWorkflow(ctx context.Context, client *ent.Client, name string) (*ent.Workflow, error) {
	row, err := client.Workflow.Query().Where(workflow.Name(name)).Only(ctx)
	if ent.IsNotFound(err) {
		return nil, apierror.New(apiv1.ErrorReason_ERROR_REASON_NOT_FOUND, "there is no workflow named %q", name)
	}

	return row, err
}

func (s *Service) findCurrent(ctx context.Context, client *ent.Client, name string) (*ent.Workflow, *definition.Definition, error) {
	row, err := findWorkflow(ctx, client, name)
	if err != nil {
		return nil, nil, err
	}

	current, err := s.store.Definition(ctx, client, row.ID, row.Version)

	return row, current, err
}

func (s *Service) findVersion(ctx context.Context, row *ent.Workflow, version int32) (*definition.Definition, error) {
	if version > row.Version {
		return nil, apierror.New(apiv1.ErrorReason_ERROR_REASON_NOT_FOUND, "%s has no version %d; its latest is %d", row.Name, version, row.Version)
	}

	return s.store.Definition(ctx, s.db.Client, row.ID, version)
}

func workflowStates(ctx context.Context, client *ent.Client, rows ...*ent.Workflow) (map[int64]*workflowv1.WorkflowState, error) {
	states := make(map[int64]*workflowv1.WorkflowState, len(rows))

	for _, row := range rows {
		states[row.ID] = &workflowv1.WorkflowState{
			Name: row.Name, Version: row.Version, Description: row.Description, Paused: row.Paused,
			Etag: convert.Etag(row.Version), CreatedAt: timestamppb.New(row.CreatedAt),
		}
	}

	schedules, err := client.WorkflowSchedule.Query().
		Where(workflowschedule.WorkflowIDIn(list.Map(rows, func(row *ent.Workflow) int64 { return row.ID })...)).
		Order(workflowschedule.ByPosition()).All(ctx)

	for _, row := range schedules {
		state := states[row.WorkflowID]
		state.Schedules = append(state.Schedules, &workflowv1.ScheduleState{Id: row.ID, NextAt: convert.Timestamp(row.NextAt), LastAt: convert.Timestamp(row.LastAt)})
	}

	return states, err
}
