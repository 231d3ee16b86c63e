package demo

import (
	"context"
	"fmt"
	"slices"
	"time"

	"connectrpc.com/connect/v2"

	adminv1 "github.com/dakik-dev/dakik/gen/dakik/admin/v1"
)

// visitorConflictCodes are the errors that a visitor can cause in a scenario, by deciding first or by revoking its key.
var visitorConflictCodes = []connect.Code{
	connect.CodeFailedPrecondition, connect.CodeAlreadyExists, connect.CodeNotFound, connect.CodeAborted, connect.CodeUnauthenticated,
}

// tolerateVisitor makes a task end without an error when a visitor has got in its way, so that the others go on.
func (e environment) tolerateVisitor(subject string, run task) task {
	return func(ctx context.Context) error {
		err := run(ctx)
		if err == nil || !slices.Contains(visitorConflictCodes, connect.CodeOf(err)) {
			return err
		}

		e.printer.print(line{subject, "stops", err.Error()})

		return nil
	}
}

// visited reports whether somebody has signed in to the panel.
func (e environment) visited(ctx context.Context) (bool, error) {
	for _, action := range []string{"SignInWithLink", "SignInWithKey"} {
		listed, err := e.admin.Admin.ListAuditEntries(ctx, &adminv1.ListAuditEntriesRequest{Action: action, PageSize: 1})
		if err != nil {
			return false, fmt.Errorf("look for a visitor: %w", err)
		}

		if len(listed.GetEntries()) > 0 {
			return true, nil
		}
	}

	return false, nil
}

// endUnlessVisited calls end if nobody has signed in within the timeout. Zero has no limit.
func (e environment) endUnlessVisited(timeout time.Duration, end func()) task {
	return func(ctx context.Context) error {
		if timeout > 0 {
			if err := sleep(ctx, timeout); err != nil {
				return err
			}

			switch visited, err := e.visited(ctx); {
			case err != nil:
				return err
			case visited:
				e.printer.print(line{"demo", "stays", "somebody has signed in to the panel; Ctrl-C ends it"})
			default:
				end()
			}
		}

		<-ctx.Done()

		return ctx.Err()
	}
}
