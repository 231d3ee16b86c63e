package audit

import (
	"context"
	"math"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/dakik-dev/dakik/ent"
	"github.com/dakik-dev/dakik/ent/auditentry"
	adminv1 "github.com/dakik-dev/dakik/gen/dakik/admin/v1"
	"github.com/dakik-dev/dakik/internal/api/convert"
	"github.com/dakik-dev/dakik/internal/api/page"
	"github.com/dakik-dev/dakik/internal/postgres"
)

// Trail reads and purges what Record wrote.
type Trail struct {
	db *postgres.DB
}

// NewTrail returns the trail in db.
func NewTrail(db *postgres.DB) *Trail {
	return &Trail{db: db}
}

// ListAuditEntries lists the trail, newest first.
func (t *Trail) ListAuditEntries(
	ctx context.Context, request *adminv1.ListAuditEntriesRequest,
) (*adminv1.ListAuditEntriesResponse, error) {
	wanted, err := page.Parse[int64](request)
	if err != nil {
		return nil, err
	}

	query := t.db.AuditEntry.Query().Where(auditentry.IDLT(wanted.AfterOr(math.MaxInt64))).Limit(wanted.Limit())

	if resource := request.GetResource(); resource != "" {
		query.Where(auditentry.Resource(resource))
	}

	if actor := request.GetActor(); actor != "" {
		query.Where(auditentry.Actor(actor))
	}

	if action := request.GetAction(); action != "" {
		// Only the actions' index gives this order. With an equality, a cached plan would look for a rare action among all ids.
		query.Where(auditentry.ActionGTE(action), auditentry.ActionLTE(action)).Order(ent.Desc(auditentry.FieldAction))
	}

	rows, err := query.Order(ent.Desc(auditentry.FieldID)).All(ctx)
	if err != nil {
		return nil, err
	}

	entries, next := page.Fill(wanted, rows, func(row *ent.AuditEntry) int64 { return row.ID }, encodeEntry)

	return &adminv1.ListAuditEntriesResponse{Entries: entries, NextPageToken: next}, nil
}

// Purge deletes the entries written before cutoff.
func (t *Trail) Purge(ctx context.Context, cutoff time.Time) error {
	return t.db.Purge(ctx, auditentry.Table, "created_at < $1", cutoff)
}

func encodeEntry(row *ent.AuditEntry) *adminv1.AuditEntry {
	return &adminv1.AuditEntry{
		Id:        row.ID,
		ActorId:   row.ActorID,
		Actor:     row.Actor,
		Action:    row.Action,
		Resource:  row.Resource,
		Before:    convert.Struct(row.Before),
		After:     convert.Struct(row.After),
		CreatedAt: timestamppb.New(row.CreatedAt),
	}
}
