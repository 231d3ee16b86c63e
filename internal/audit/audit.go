// Package audit keeps the trail of who changed what. An entry is written in the transaction of its change, from
// the messages that the API shows, so it can hold nothing that the API would not.
package audit

import (
	"context"
	"errors"
	"fmt"
	"time"

	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"

	"github.com/dakik-dev/dakik/internal/postgres"
)

// Actor is whoever makes a change.
type Actor struct {
	ID   string
	Name string
}

type actorKey struct{}

// WithActor returns a context whose changes are put down to actor.
func WithActor(ctx context.Context, actor Actor) context.Context {
	return context.WithValue(ctx, actorKey{}, actor)
}

// ActorOf returns whoever the context's changes are put down to.
func ActorOf(ctx context.Context) (Actor, bool) {
	actor, ok := ctx.Value(actorKey{}).(Actor)

	return actor, ok
}

// ActorName is the name of the context's actor. It is empty if there is none, and Record then fails the transaction.
func ActorName(ctx context.Context) string {
	actor, _ := ActorOf(ctx)

	return actor.Name
}

// Change is what became of one resource. Before is nil for a creation, and After for a deletion.
type Change struct {
	Resource      string
	Before, After proto.Message
}

// Resource names a resource in the trail, as in "jobs/88".
func Resource[ID int64 | string](collection string, id ID) string {
	return fmt.Sprintf("%s/%v", collection, id)
}

// Record writes an entry for each change that the context's actor made through the method named action.
func Record(ctx context.Context, tx *postgres.Tx, now time.Time, action string, changes ...Change) error {
	actor, ok := ActorOf(ctx)
	if !ok {
		return errors.New("audit: the change has no actor")
	}

	var resources, befores, afters []string

	for _, change := range changes {
		before, beforeErr := snapshot(change.Before)
		after, afterErr := snapshot(change.After)

		if err := errors.Join(beforeErr, afterErr); err != nil {
			return err
		}

		resources, befores, afters = append(resources, change.Resource), append(befores, before), append(afters, after)
	}

	tx.Queue(insertEntries, actor.ID, actor.Name, action, now, resources, befores, afters)

	return nil
}

const insertEntries = `
	INSERT INTO audit_entries (actor_id, actor, action, created_at, resource, before, after)
	SELECT $1, $2, $3, $4, resource, nullif(before, '')::jsonb, nullif(after, '')::jsonb
	FROM unnest($5::text[], $6::text[], $7::text[]) change (resource, before, after)`

func snapshot(resource proto.Message) (string, error) {
	if resource == nil {
		return "", nil
	}

	text, err := protojson.MarshalOptions{UseProtoNames: true}.Marshal(resource)

	return string(text), err
}
