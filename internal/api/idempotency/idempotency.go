// Package idempotency makes a call with a request id safe to repeat. An id is unique for a method and a target,
// across callers, for as long as anything that the call made is kept.
package idempotency

import (
	"context"
	"fmt"

	"google.golang.org/protobuf/proto"

	"github.com/dakik-dev/dakik/ent"
	"github.com/dakik-dev/dakik/ent/request"
	apiv1 "github.com/dakik-dev/dakik/gen/dakik/api/v1"
	"github.com/dakik-dev/dakik/internal/api/apierror"
	"github.com/dakik-dev/dakik/internal/list"
	"github.com/dakik-dev/dakik/internal/postgres"
)

// Request is a request that may carry an id.
type Request interface {
	proto.Message
	GetRequestId() string
}

// Made names the rows that a call created. The zero value says that it created nothing, as under validate_only,
// and leaves its id unused.
type Made struct {
	table string
	ids   []int64
}

// MadeRows names rows of a table. A row that was only validated has no id, and does not count.
func MadeRows(table string, ids ...int64) Made {
	return Made{table: table, ids: list.Filter(ids, func(id int64) bool { return id != 0 })}
}

// Tx runs act in a transaction, unless the request repeats an earlier one: then it returns that one's response.
// Target is the resource that the method acts on, if it acts on one.
func Tx[Response proto.Message](
	ctx context.Context, db *postgres.DB, call Request, target string, act func(*postgres.Tx) (Response, Made, error),
) (Response, error) {
	var response Response

	err := db.Tx(ctx, func(tx *postgres.Tx) error {
		first, err := claim(ctx, tx, call, target)
		if err != nil {
			return err
		}

		if first != nil {
			response = response.ProtoReflect().Type().New().Interface().(Response)

			return replay(first, call, response)
		}

		var made Made
		if response, made, err = act(tx); err != nil {
			return err
		}

		return remember(ctx, tx, call, target, response, made)
	})

	return response, err
}

// Purge forgets the requests that made rows in table, once all of those rows are gone.
func Purge(ctx context.Context, db *postgres.DB, table string) error {
	return db.Purge(ctx, request.Table, "made_table = $1 AND "+allGoneFrom(table), table)
}

// Forget is Purge for one method, in the transaction that deletes the rows. It is for requests that name people.
func Forget(ctx context.Context, tx *postgres.Tx, kind Request, table string) error {
	_, err := tx.Exec(ctx, "DELETE FROM requests old WHERE method = $1 AND "+allGoneFrom(table), method(kind))

	return err
}

func allGoneFrom(table string) string {
	return fmt.Sprintf(`NOT EXISTS (
		SELECT FROM jsonb_array_elements_text(old.made_ids) made (id),
			LATERAL (SELECT FROM %s kept WHERE kept.id = made.id::bigint OFFSET 0) kept OFFSET 0)`, table)
}

// claim waits for any call in progress with the same id, and returns the first such call, if there was one.
func claim(ctx context.Context, tx *postgres.Tx, call Request, target string) (*ent.Request, error) {
	if call.GetRequestId() == "" {
		return nil, nil
	}

	if err := tx.Lock(ctx, fmt.Sprintf("%s/%s/%s", method(call), target, call.GetRequestId())); err != nil {
		return nil, err
	}

	first, err := tx.Request.Query().
		Where(request.Method(method(call)), request.Target(target), request.RequestID(call.GetRequestId())).
		Only(ctx)

	return first, ent.MaskNotFound(err)
}

func replay(first *ent.Request, call Request, response proto.Message) error {
	// Messages are compared, and not hashes, since protobuf's bytes may differ between releases.
	original := call.ProtoReflect().New().Interface()
	if err := proto.Unmarshal(first.Request, original); err != nil {
		return err
	}

	if !proto.Equal(original, withoutValidateOnly(call)) {
		return apierror.Field(apiv1.ErrorReason_ERROR_REASON_REQUEST_ID_REUSED, "request_id",
			"%q was already used for a request with other content", call.GetRequestId())
	}

	return proto.Unmarshal(first.Response, response)
}

func remember(ctx context.Context, tx *postgres.Tx, call Request, target string, response proto.Message, made Made) error {
	if call.GetRequestId() == "" || len(made.ids) == 0 {
		return nil
	}

	encodedRequest, err := proto.Marshal(call)
	if err != nil {
		return err
	}

	encodedResponse, err := proto.Marshal(response)
	if err != nil {
		return err
	}

	return tx.Request.Create().
		SetMethod(method(call)).SetTarget(target).SetRequestID(call.GetRequestId()).
		SetRequest(encodedRequest).SetResponse(encodedResponse).
		SetMadeTable(made.table).SetMadeIds(made.ids).
		Exec(ctx)
}

func method(call Request) string {
	return string(proto.MessageName(call))
}

// withoutValidateOnly lets a dry run of a repeat answer as the repeat would.
func withoutValidateOnly(call Request) proto.Message {
	content := proto.Clone(call).ProtoReflect()
	if field := content.Descriptor().Fields().ByName("validate_only"); field != nil {
		content.Clear(field)
	}

	return content.Interface()
}
