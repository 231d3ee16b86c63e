package notification

import (
	"context"
	"regexp"

	"github.com/dakik-dev/dakik/ent"
	notificationv1 "github.com/dakik-dev/dakik/gen/dakik/notification/v1"
	"github.com/dakik-dev/dakik/internal/audit"
	"github.com/dakik-dev/dakik/internal/list"
	"github.com/dakik-dev/dakik/internal/notification/rosterfile"
	"github.com/dakik-dev/dakik/internal/notification/store"
	"github.com/dakik-dev/dakik/internal/postgres"
	"github.com/dakik-dev/dakik/internal/spreadsheet"
)

const maxNoteLength = 500

// addressLike also takes a mistyped address, which at the top of a plain list would otherwise pass for its title.
var addressLike = regexp.MustCompile(`^\S*@|<\S*@\S*>|^\S+ +@|^[\w.-]+\.[a-zA-Z]{2,}$`)

var blocklistForm = spreadsheet.Form{
	{Name: "email", Required: true, Aliases: rosterfile.EmailHeaders, Recognize: addressLike.MatchString},
	{Name: "note", Aliases: []string{"notes", "reason", "comment", "not", "notlar", "açıklama", "neden", "sebep", "gerekçe"}},
}

// ImportBlocklist blocks the addresses in a file. One that is blocked already keeps its note.
func (s *Service) ImportBlocklist(
	ctx context.Context, request *notificationv1.ImportBlocklistRequest,
) (*notificationv1.ImportBlocklistResponse, error) {
	file, err := spreadsheet.Read(ctx, request.GetUpload(), blocklistForm)
	if err != nil {
		return nil, err
	}

	entries := readBlocklist(file)
	if err := file.Err(); err != nil {
		return nil, err
	}

	add := s.blockAll
	if request.GetValidateOnly() {
		add = s.countUnblocked
	}

	added, err := add(ctx, entries)

	return &notificationv1.ImportBlocklistResponse{AddedCount: added, UnchangedCount: int32(file.Len()) - added, Report: file.Report()}, err
}

// readBlocklist returns each address once.
func readBlocklist(file *spreadsheet.Table) (entries []*notificationv1.BlocklistEntry) {
	seen := make(map[string]bool, file.Len())

	for row := range file.Rows() {
		row.Require("email")

		note := row.TextUpTo("note", maxNoteLength)

		if address, err := parseEmailField(row.Text("email")); err != nil {
			row.Refuse("email", err)
		} else if !seen[address] {
			seen[address], entries = true, append(entries, &notificationv1.BlocklistEntry{Email: address, Note: note})
		}
	}

	return entries
}

// withoutErased drops the erased addresses, which are never mailed and must not be stored again.
func (s *Service) withoutErased(
	ctx context.Context, client *ent.Client, entries []*notificationv1.BlocklistEntry,
) ([]*notificationv1.BlocklistEntry, error) {
	current, err := s.loadSettings(ctx, client)
	if err != nil {
		return nil, err
	}

	isErased, err := loadErased(ctx, client, current)
	if err != nil {
		return nil, err
	}

	return list.Filter(entries, func(entry *notificationv1.BlocklistEntry) bool { return !isErased(entry.GetEmail()) }), nil
}

func (s *Service) countUnblocked(ctx context.Context, entries []*notificationv1.BlocklistEntry) (int32, error) {
	entries, err := s.withoutErased(ctx, s.db.Client, entries)
	if err != nil {
		return 0, err
	}

	blocked, err := loadBlocklist(ctx, s.db.Client)

	return int32(len(list.Filter(entries, func(entry *notificationv1.BlocklistEntry) bool { return !blocked[entry.GetEmail()] }))), err
}

func (s *Service) blockAll(ctx context.Context, entries []*notificationv1.BlocklistEntry) (added int32, err error) {
	err = s.db.Tx(ctx, func(tx *postgres.Tx) error {
		if err := tx.Lock(ctx, store.BlocklistLock); err != nil {
			return err
		}

		entries, err := s.withoutErased(ctx, tx.Client, entries)
		if err != nil {
			return err
		}

		now := s.now()

		if added, err = store.InsertBlocklistEntries(ctx, tx, entries, now); err != nil || added == 0 {
			return err
		}

		if err := excludeBlocked(ctx, tx); err != nil {
			return err
		}

		tx.Notify(tickTopic)

		return audit.Record(ctx, tx, now, "ImportBlocklist",
			audit.Change{Resource: "notification-blocklist", After: &notificationv1.ImportBlocklistResponse{AddedCount: added}})
	})

	return added, err
}
