package demo

import (
	"context"
	"fmt"
	"slices"
	"time"

	"connectrpc.com/connect/v2"

	adminv1 "github.com/dakik-dev/dakik/gen/dakik/admin/v1"
)

// overtaken are the refusals that a visitor can bring upon the script, by deciding first or by revoking its key.
var overtaken = []connect.Code{
	connect.CodeFailedPrecondition, connect.CodeAlreadyExists, connect.CodeNotFound, connect.CodeAborted, connect.CodeUnauthenticated,
}

// yielding makes a part that bows out when a visitor has got in its way, and lets the others play on.
func (s stage) yielding(subject string, play part) part {
	return func(ctx context.Context) error {
		err := play(ctx)
		if err == nil || !slices.Contains(overtaken, connect.CodeOf(err)) {
			return err
		}

		s.narrator.say(line{subject, "stops", err.Error()})

		return nil
	}
}

// visited reports whether somebody has signed in to the panel.
func (s stage) visited(ctx context.Context) (bool, error) {
	for _, action := range []string{"SignInWithLink", "SignInWithKey"} {
		listed, err := s.admin.Admin.ListAuditEntries(ctx, &adminv1.ListAuditEntriesRequest{Action: action, PageSize: 1})
		if err != nil {
			return false, fmt.Errorf("look for a visitor: %w", err)
		}

		if len(listed.GetEntries()) > 0 {
			return true, nil
		}
	}

	return false, nil
}

// keepOpen calls end if nobody has signed in within the patience. Zero has no limit.
func (s stage) keepOpen(patience time.Duration, end func()) part {
	return func(ctx context.Context) error {
		if patience > 0 {
			if err := pause(ctx, patience); err != nil {
				return err
			}

			switch visited, err := s.visited(ctx); {
			case err != nil:
				return err
			case visited:
				s.narrator.say(line{"demo", "stays", "somebody has signed in to the panel; Ctrl-C ends it"})
			default:
				end()
			}
		}

		<-ctx.Done()

		return ctx.Err()
	}
}
