package workflow

import (
	"context"
	"errors"
	"fmt"

	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"

	"github.com/dakik-dev/dakik/ent"
	"github.com/dakik-dev/dakik/ent/workflow"
	apiv1 "github.com/dakik-dev/dakik/gen/dakik/api/v1"
	workflowv1 "github.com/dakik-dev/dakik/gen/dakik/workflow/v1"
	"github.com/dakik-dev/dakik/internal/api/apierror"
	"github.com/dakik-dev/dakik/internal/api/convert"
	"github.com/dakik-dev/dakik/internal/audit"
	"github.com/dakik-dev/dakik/internal/postgres"
)

// definitionLock is held by whoever changes a workflow or its schedules.
const definitionLock = "workflow definitions"

const maxDefinitionBytes = 256 << 10

var errOvertaken = errors.New("another version has been applied meanwhile")

// ApplyWorkflow makes a definition its workflow's current version.
func (s *Service) ApplyWorkflow(ctx context.Context, request *workflowv1.ApplyWorkflowRequest) (*workflowv1.ApplyWorkflowResponse, error) {
	if proto.Size(request.GetWorkflow()) > maxDefinitionBytes {
		return nil, apierror.Field(apiv1.ErrorReason_ERROR_REASON_INVALID_WORKFLOW, "workflow", "is larger than 256 KiB")
	}

	text, err := protojson.MarshalOptions{UseProtoNames: true}.Marshal(request.GetWorkflow())
	if err != nil {
		return nil, apierror.Field(apiv1.ErrorReason_ERROR_REASON_INVALID_WORKFLOW, "workflow", "holds a value that is not JSON: %v", err)
	}

	next, err := compile(request.GetWorkflow())
	if err != nil {
		return nil, apierror.Under("workflow", err)
	}

	// The plan may read every execution, so it is made outside the lock, and again if it has gone stale.
	for {
		response, err := s.apply(ctx, request, next, text)
		if !errors.Is(err, errOvertaken) {
			return response, err
		}
	}
}

func (s *Service) apply(
	ctx context.Context, request *workflowv1.ApplyWorkflowRequest, next *definition, text []byte,
) (*workflowv1.ApplyWorkflowResponse, error) {
	base, current, err := s.findCurrent(ctx, s.db.Client, next.source.GetName())
	if apierror.HasReason(err, apiv1.ErrorReason_ERROR_REASON_NOT_FOUND) {
		base, current, err = &ent.Workflow{}, &definition{}, nil
	}

	if err != nil {
		return nil, err
	}

	err = apierror.IfStale(request.GetEtag(), convert.Etag(base.Version), "the workflow is now at version %d; read it again", base.Version)
	if err != nil {
		return nil, err
	}

	response := &workflowv1.ApplyWorkflowResponse{Workflow: next.source, Version: base.Version, BaseEtag: convert.Etag(base.Version)}
	if response.Plan, err = s.plan(ctx, base.ID, current, next); err != nil || len(response.GetPlan().GetChanges()) == 0 {
		return response, err
	}

	response.Version++

	return response, s.operators.Tx(ctx, func(tx *postgres.Tx) error {
		if err := s.check(ctx, tx, current, next); err != nil || request.GetValidateOnly() {
			return apierror.Under("workflow", err)
		}

		return s.store(ctx, tx, base, current, next, text)
	})
}

// check refuses what compile cannot know to be wrong.
func (s *Service) check(ctx context.Context, tx *postgres.Tx, current, next *definition) error {
	for i, schedule := range next.source.GetSchedules() {
		if err := checkSchedule(schedule, current.source.GetSchedules(), s.now()); err != nil {
			return apierror.Under(fmt.Sprintf("schedules[%d]", i), err)
		}
	}

	for _, of := range next.steps {
		for _, action := range []*action{of.do, of.undo} {
			if action == nil || action.kind != commandAction {
				continue
			}

			request := action.request()
			if action.command.templates[request.GetDeviceId()] != nil {
				request.DeviceId = "any-device"
			}

			if err := s.devices.CheckCommand(ctx, tx, request, !action.command.payloadVaries); err != nil {
				return apierror.Under(action.command.path, err)
			}
		}
	}

	return nil
}

func (s *Service) store(ctx context.Context, tx *postgres.Tx, base *ent.Workflow, current, next *definition, text []byte) error {
	if err := tx.Lock(ctx, definitionLock); err != nil {
		return err
	}

	name, version, now := next.source.GetName(), base.Version+1, s.now()

	if overtaken, err := tx.Workflow.Query().Where(workflow.Name(name), workflow.VersionGTE(version)).Exist(ctx); err != nil {
		return err
	} else if overtaken {
		return errOvertaken
	}

	id, err := tx.Workflow.Create().SetName(name).SetVersion(version).SetDescription(next.source.GetDescription()).SetCreatedAt(now).
		OnConflictColumns(workflow.FieldName).UpdateVersion().UpdateDescription().ID(ctx)
	if err != nil {
		return err
	}

	err = tx.WorkflowVersion.Create().SetWorkflowID(id).SetVersion(version).SetDefinition(text).SetAppliedBy(audit.ActorName(ctx)).SetAppliedAt(now).Exec(ctx)
	if err != nil {
		return err
	}

	if err := replaceSchedules(ctx, tx, id, current.source.GetSchedules(), next.source.GetSchedules(), now); err != nil {
		return err
	}

	change := audit.Change{Resource: audit.Resource("workflows", name), After: &workflowv1.WorkflowVersion{Version: version, Workflow: next.source}}
	if current.source != nil {
		change.Before = &workflowv1.WorkflowVersion{Version: base.Version, Workflow: current.source}
	}

	return audit.Record(ctx, tx, now, "ApplyWorkflow", change)
}
