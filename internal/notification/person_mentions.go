package notification

import (
	"context"
	"slices"

	"github.com/dakik-dev/dakik/ent/apikey"
	"github.com/dakik-dev/dakik/ent/auditentry"
	"github.com/dakik-dev/dakik/ent/blocklistentry"
	"github.com/dakik-dev/dakik/ent/day"
	"github.com/dakik-dev/dakik/ent/notice"
	"github.com/dakik-dev/dakik/ent/recipient"
	"github.com/dakik-dev/dakik/ent/rosterentry"
	"github.com/dakik-dev/dakik/ent/signin"
	"github.com/dakik-dev/dakik/internal/list"
	"github.com/dakik-dev/dakik/internal/notification/privacy"
	"github.com/dakik-dev/dakik/internal/notification/store"
	"github.com/dakik-dev/dakik/internal/postgres"
)

// A row is the person's own if one of these has their address. That includes an unusable email, such as two addresses
// in one cell, which is stored as it came.
var (
	rosterEmail    = store.Column{Table: rosterentry.Table, Name: rosterentry.FieldEmail}
	recipientEmail = store.Column{Table: recipient.Table, Name: recipient.FieldEmail}
	signInActor    = store.Column{Table: signin.Table, Name: signin.FieldActor}
	auditActor     = store.Column{Table: auditentry.Table, Name: auditentry.FieldActor}
	dayDecider     = store.Column{Table: day.Table, Name: day.FieldDecidedBy}
)

// These are the columns in which an address can stand in a row that outlives the person.
var (
	rosterTexts = []store.Column{
		{Table: rosterentry.Table, Name: rosterentry.FieldName},
		{Table: rosterentry.Table, Name: rosterentry.FieldTitle},
		{Table: rosterentry.Table, Name: rosterentry.FieldUnit},
	}
	recipientTexts = []store.Column{
		{Table: recipient.Table, Name: recipient.FieldName},
		{Table: recipient.Table, Name: recipient.FieldTitle},
		{Table: recipient.Table, Name: recipient.FieldUnit},
		{Table: recipient.Table, Name: recipient.FieldReply},
	}
	blocklistNote = store.Column{Table: blocklistentry.Table, Name: blocklistentry.FieldNote}
	auditTexts    = []store.Column{
		auditActor,
		{Table: auditentry.Table, Name: auditentry.FieldActorID},
		{Table: auditentry.Table, Name: auditentry.FieldBefore, JSON: true},
		{Table: auditentry.Table, Name: auditentry.FieldAfter, JSON: true},
	}
	decisionTexts = []store.Column{
		dayDecider,
		{Table: day.Table, Name: day.FieldGreeting, JSON: true},
		{Table: notice.Table, Name: notice.FieldNews, JSON: true},
		{Table: apikey.Table, Name: apikey.FieldName},
	}
)

// mentions are the cells that have one address in them.
type mentions struct {
	address string
	cells   map[store.Column][]*store.Cell
}

// findMentions searches those columns, in the rows after afterID.
func findMentions(ctx context.Context, tx *postgres.Tx, address string, afterID int64, columns ...store.Column) (mentions, error) {
	found := mentions{address: address, cells: map[store.Column][]*store.Cell{}}

	for _, column := range columns {
		cells, err := store.FindCells(ctx, tx, column, privacy.Fragment(address), afterID)
		if err != nil {
			return mentions{}, err
		}

		found.cells[column] = list.Filter(cells, func(cell *store.Cell) bool { return found.redacted(column, cell.Text) != cell.Text })
	}

	return found, nil
}

// rows returns, in order, the ids of the rows that have the address in any of those columns of one table.
func (m mentions) rows(columns ...store.Column) []int64 {
	var ids []int64

	for _, column := range columns {
		for _, cell := range m.cells[column] {
			ids = append(ids, cell.ID)
		}
	}

	slices.Sort(ids)

	return slices.Compact(ids)
}

// redact takes the address out of those columns.
func (m mentions) redact(ctx context.Context, tx *postgres.Tx, columns ...store.Column) error {
	for _, column := range columns {
		if err := store.RewriteCells(ctx, tx, column, m.cells[column], func(text string) string { return m.redacted(column, text) }); err != nil {
			return err
		}
	}

	return nil
}

func (m mentions) redacted(column store.Column, text string) string {
	if column.JSON {
		return privacy.RedactJSON(text, m.address)
	}

	return privacy.Redact(text, m.address)
}

// redactMentions takes an address out of those columns, in the rows after afterID, and returns where it was.
func redactMentions(ctx context.Context, tx *postgres.Tx, address string, afterID int64, columns ...store.Column) (mentions, error) {
	found, err := findMentions(ctx, tx, address, afterID, columns...)
	if err != nil {
		return mentions{}, err
	}

	return found, found.redact(ctx, tx, columns...)
}
