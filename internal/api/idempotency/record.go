package idempotency

import (
	"context"
	"crypto/sha256"
	"fmt"

	"github.com/jackc/pgx/v5"
	"google.golang.org/protobuf/proto"

	apiv1 "github.com/dakik-dev/dakik/gen/dakik/api/v1"
	"github.com/dakik-dev/dakik/internal/api/apierror"
	"github.com/dakik-dev/dakik/internal/api/convert"
	"github.com/dakik-dev/dakik/internal/api/scope"
	"github.com/dakik-dev/dakik/internal/list"
	"github.com/dakik-dev/dakik/internal/postgres"
)

const (
	// These are the locks of postgres.Tx.Lock. The second statement returns the ids that it could not lock.
	lockIDs    = `SELECT pg_advisory_xact_lock(hashtextextended($1 || id, 0)) FROM unnest($2::text[]) wanted (id)`
	tryLockIDs = `SELECT id FROM unnest($2::text[]) wanted (id) WHERE NOT pg_try_advisory_xact_lock(hashtextextended($1 || id, 0))`

	// It probes the index once for each id. With = ANY, the planner may read all of a target's requests instead.
	selectRecords = `
		SELECT request_id, request, response FROM unnest($3::text[]) wanted (id), LATERAL (
			SELECT * FROM requests WHERE method = $1 AND target = $2 AND request_id = wanted.id OFFSET 0) found`

	insertRecords = `
		INSERT INTO requests (method, target, request_id, request, response, made_table, made_ids)
		SELECT $1, $2, request_id, request, response, made_table, made_ids::jsonb
		FROM unnest($3::text[], $4::bytea[], $5::bytea[], $6::text[], $7::text[]) new (request_id, request, response, made_table, made_ids)`
)

// record is the first call with an id, and its response.
type record struct {
	id                string
	request, response []byte
	made              Made
}

// records are those of the ids that a transaction has locked.
type records struct {
	method, target string
	byID           map[string]*record
	added          []*record
	// inProgress are the ids that another transaction has locked.
	inProgress []string
}

// lockAndRead returns records that are filled in when the statements are sent. There are no statements if all the ids
// are empty.
func lockAndRead(method, target string, ids []string, wait bool) (*records, *pgx.Batch) {
	known, statements := &records{method: method, target: target, byID: map[string]*record{}}, &pgx.Batch{}

	ids = list.Filter(ids, func(id string) bool { return id != "" })
	if len(ids) == 0 {
		return known, statements
	}

	ids = list.Distinct(ids)

	if prefix := method + "/" + target + "/"; wait {
		statements.Queue(lockIDs, prefix, ids)
	} else {
		postgres.CollectColumn(statements.Queue(tryLockIDs, prefix, ids), &known.inProgress)
	}

	statements.Queue(selectRecords, method, target, ids).Query(func(rows pgx.Rows) error {
		return postgres.ScanEach(rows,
			func(r *record) []any { return []any{&r.id, &r.request, &r.response} },
			func(r *record) { known.byID[r.id] = r })
	})

	return known, statements
}

// add records a call, if it has an id and made something.
func (known *records) add(call Request, response proto.Message, made Made) (err error) {
	if call.GetRequestId() == "" || len(made.ids) == 0 {
		return nil
	}

	r := &record{id: call.GetRequestId(), made: made}

	if r.request, err = proto.Marshal(call); err != nil {
		return err
	}

	if r.response, err = proto.Marshal(response); err != nil {
		return err
	}

	known.byID[r.id], known.added = r, append(known.added, r)

	return nil
}

func (known *records) save(tx *postgres.Tx) {
	if len(known.added) == 0 {
		return
	}

	tx.Queue(insertRecords, known.method, known.target,
		list.Map(known.added, func(r *record) string { return r.id }),
		list.Map(known.added, func(r *record) []byte { return r.request }),
		list.Map(known.added, func(r *record) []byte { return r.response }),
		list.Map(known.added, func(r *record) string { return r.made.table }),
		list.Map(known.added, func(r *record) string { return convert.JSONText(r.made.ids) }))
}

// replay returns the first call's response, if call has the same content.
func replay[Response proto.Message](first *record, call Request) (response Response, err error) {
	// Messages are compared, and not hashes, since protobuf's bytes may differ between releases.
	original := call.ProtoReflect().New().Interface()
	if err := proto.Unmarshal(first.request, original); err != nil {
		return response, err
	}

	if !proto.Equal(original, withoutValidateOnly(call)) {
		return response, apierror.Field(apiv1.ErrorReason_ERROR_REASON_REQUEST_ID_REUSED, "request_id",
			"%q was already used for a request with other content", call.GetRequestId())
	}

	response = response.ProtoReflect().Type().New().Interface().(Response)

	return response, proto.Unmarshal(first.response, response)
}

func method(call Request) string {
	return string(proto.MessageName(call))
}

// targetInScope keeps a limited caller from being given another's response, and from using up another's id. A scope may
// be too long for an index, so its hash stands for it.
func targetInScope(ctx context.Context, target string) string {
	if limit := scope.From(ctx); limit.Limited() {
		return fmt.Sprintf("%s in %x", target, sha256.Sum256([]byte(convert.JSONText(limit))))
	}

	return target
}

// withoutValidateOnly lets a dry run of a repeat answer as the repeat would.
func withoutValidateOnly(call Request) proto.Message {
	content := proto.Clone(call).ProtoReflect()
	if field := content.Descriptor().Fields().ByName("validate_only"); field != nil {
		content.Clear(field)
	}

	return content.Interface()
}
