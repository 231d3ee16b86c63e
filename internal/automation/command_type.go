package automation

import (
	"context"
	"maps"

	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/dakik-dev/dakik/ent"
	"github.com/dakik-dev/dakik/ent/commandtype"
	"github.com/dakik-dev/dakik/ent/job"
	apiv1 "github.com/dakik-dev/dakik/gen/dakik/api/v1"
	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/internal/api/apierror"
	"github.com/dakik-dev/dakik/internal/api/convert"
	"github.com/dakik-dev/dakik/internal/api/page"
	"github.com/dakik-dev/dakik/internal/audit"
	"github.com/dakik-dev/dakik/internal/automation/command"
	"github.com/dakik-dev/dakik/internal/automation/jobdef"
	"github.com/dakik-dev/dakik/internal/automation/store"
	"github.com/dakik-dev/dakik/internal/list"
	"github.com/dakik-dev/dakik/internal/postgres"
)

// PutCommandType adds or changes a command type.
func (s *Service) PutCommandType(
	ctx context.Context, request *automationv1.PutCommandTypeRequest,
) (*automationv1.PutCommandTypeResponse, error) {
	kind, err := command.Compile(ctx, request.GetSource())
	if err != nil {
		return nil, err
	}

	response := &automationv1.PutCommandTypeResponse{CommandType: kind.Describe()}

	return response, s.retryTxWhileImporting(ctx, func(tx *postgres.Tx) error {
		catalog, err := s.catalogToChange(ctx, tx, request.GetValidateOnly())
		if err != nil {
			return err
		}

		response.Warnings = kind.SupersedesWarnings(catalog.Types)
		change := audit.Change{Resource: audit.Resource("command-types", kind.Name), After: response.GetCommandType()}

		if stored := catalog.Added[kind.Name]; stored != nil {
			if stored.Source == request.GetSource() {
				response.CommandType = describeType(catalog, kind.Name)

				return nil
			}

			change.Before = describeType(catalog, kind.Name)
		}

		if err := checkChange(ctx, tx, catalog.Types, kind); err != nil || request.GetValidateOnly() {
			return err
		}

		now := s.now()
		response.CommandType.UpdatedAt = timestamppb.New(now)

		err = tx.CommandType.Create().SetName(kind.Name).SetSource(request.GetSource()).SetUpdatedAt(now).
			OnConflictColumns(commandtype.FieldName).UpdateSource().UpdateUpdatedAt().AddVersion(1).
			Exec(ctx)
		if err != nil {
			return err
		}

		if catalog.Types.Safe(kind.Name) != kind.Safe {
			if err := s.dispatcher.ApplySafety(ctx, tx, kind.Name, kind.Safe); err != nil {
				return err
			}
		}

		return audit.Record(ctx, tx, now, "PutCommandType", change)
	})
}

// catalogToChange keeps nobody out for a dry run.
func (s *Service) catalogToChange(ctx context.Context, tx *postgres.Tx, dryRun bool) (*store.Catalog, error) {
	if !dryRun {
		if err := store.LockCatalogForChange(ctx, tx); err != nil {
			return nil, err
		}
	}

	return s.catalogs.ReadIn(ctx, tx)
}

// checkChange rejects a type that would leave an activity which cannot be ended, or a job which cannot be sent.
func checkChange(ctx context.Context, tx *postgres.Tx, old jobdef.CommandTypes, kind *command.Type) error {
	types := maps.Clone(old)
	types[kind.Name] = kind

	if err := types.CheckActivities(); err != nil {
		return apierror.Field(apiv1.ErrorReason_ERROR_REASON_INVALID_SCHEMA, "source", "%v", err)
	}

	return checkJobsAgainst(ctx, tx, kind)
}

// ListCommandTypes lists the command types by name.
func (s *Service) ListCommandTypes(
	ctx context.Context, request *automationv1.ListCommandTypesRequest,
) (*automationv1.ListCommandTypesResponse, error) {
	wanted, err := page.Parse[string](request)
	if err != nil {
		return nil, err
	}

	catalog, err := s.catalogs.Read(ctx, s.db)
	if err != nil {
		return nil, err
	}

	names := list.Filter(catalog.Types.Names(), func(name string) bool { return name > wanted.AfterOr("") })
	described, next := page.Fill(wanted, names,
		func(name string) string { return name },
		func(name string) *automationv1.CommandType { return describeType(catalog, name) })

	return &automationv1.ListCommandTypesResponse{CommandTypes: described, NextPageToken: next}, nil
}

func describeType(catalog *store.Catalog, name string) *automationv1.CommandType {
	described := catalog.Types[name].Describe()
	if row := catalog.Added[name]; row != nil {
		described.UpdatedAt = timestamppb.New(row.UpdatedAt)
	}

	return described
}

// checkJobsAgainst rejects a schema that some job's payload would fail. One-off jobs get no more runs.
func checkJobsAgainst(ctx context.Context, tx *postgres.Tx, kind *command.Type) error {
	const pageSize = 100

	for after := int64(0); ; {
		rows, err := tx.Job.Query().
			Where(job.IDGT(after), job.CommandType(kind.Name), job.DeletedAtIsNil(), job.OneOff(false)).
			Order(ent.Asc(job.FieldID)).Limit(pageSize).Select(job.FieldCommandPayload).
			All(ctx)
		if err != nil || len(rows) == 0 {
			return err
		}

		for _, row := range rows {
			if _, err := kind.Check(convert.Struct(row.CommandPayload)); err != nil {
				return apierror.Field(apiv1.ErrorReason_ERROR_REASON_SCHEMA_BREAKS_JOB, "source",
					"job %d would fail it (%v); change that job first", row.ID, err)
			}

			after = row.ID
		}
	}
}
