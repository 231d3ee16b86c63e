package notification

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	notificationv1 "github.com/dakik-dev/dakik/gen/dakik/notification/v1"
	"github.com/dakik-dev/dakik/internal/audit"
	"github.com/dakik-dev/dakik/internal/list"
	"github.com/dakik-dev/dakik/internal/mail"
	"github.com/dakik-dev/dakik/internal/postgres"
	"github.com/dakik-dev/dakik/internal/spreadsheet"
)

// importBatch rows go in one statement, so that encoding them never leaves the transaction idle for long.
const importBatch = 5000

var emailHeaders = []string{
	"email address", "mail", "mail address", "work email", "e-posta", "e-posta adresi", "elektronik posta", "kurumsal e-posta",
	"mail adresi", "e-mail adresi",
}

var rosterForm = spreadsheet.Form{
	{Name: "name", Required: true, Unless: "first_name", Aliases: []string{
		"full name", "name surname", "employee name", "ad soyad", "adı soyadı", "ad ve soyad", "adı ve soyadı", "isim soyisim", "personel adı",
	}},
	{Name: "first_name", Aliases: []string{"given name", "ad", "adı", "isim"}},
	{Name: "last_name", Aliases: []string{"surname", "family name", "soyad", "soyadı", "soyisim", "personel soyadı"}},
	{Name: "email", Required: true, Aliases: emailHeaders, Recognize: func(text string) bool {
		_, err := mail.NormalizeAddress(text)

		return err == nil
	}},
	{Name: "title", Aliases: []string{"job title", "ünvan", "ünvanı"}},
	{Name: "unit", Aliases: []string{"department", "birim", "birimi", "departman", "bölüm", "bölümü"}},
	{Name: "date", Required: true, Aliases: []string{
		"birthday", "birth date", "date of birth", "dob", "doğum tarihi", "doğum günü", "tarih",
	}},
}

// ImportRoster replaces the roster with the people in a file.
func (s *Service) ImportRoster(ctx context.Context, request *notificationv1.ImportRosterRequest) (*notificationv1.ImportRosterResponse, error) {
	file, err := spreadsheet.Read(ctx, request.GetUpload(), rosterForm)
	if err != nil {
		return nil, err
	}

	roster, entries := readRoster(file)
	if err := file.Err(); err != nil {
		return nil, err
	}

	roster.UploadedAt = timestamppb.New(s.now())

	response := &notificationv1.ImportRosterResponse{
		Roster: roster, FirstEntries: entries[:min(5, len(entries))], Report: file.Report(), StaffService: s.setup.Staff != nil,
	}

	if request.GetValidateOnly() {
		response.Replaced, err = loadRoster(ctx, s.db.Client)

		return response, err
	}

	return response, s.db.Tx(ctx, func(tx *postgres.Tx) error {
		if response.Replaced, err = clearRoster(ctx, tx); err != nil {
			return err
		}

		if roster.Id, err = saveRoster(ctx, tx, roster, entries); err != nil {
			return err
		}

		tx.Notify(tickTopic)

		change := audit.Change{Resource: rosterResource(roster), After: roster}
		if response.GetReplaced() != nil {
			change.Before = response.GetReplaced()
		}

		return audit.Record(ctx, tx, roster.GetUploadedAt().AsTime(), "ImportRoster", change)
	})
}

// readRoster keeps whoever has no usable address, as a staff service would, so that their day says why they got no mail.
func readRoster(file *spreadsheet.Table) (*notificationv1.Roster, []*notificationv1.RosterEntry) {
	roster, entries := &notificationv1.Roster{}, make([]*notificationv1.RosterEntry, 0, file.Len())
	rowOf := make(map[string]int32, file.Len())

	for row := range file.Rows() {
		if row.Empty("date") {
			row.Warn("date", spreadsheet.Fault{Cause: spreadsheet.NoDate})

			continue
		}

		person := Person{Name: readName(file, row), Email: row.Text("email"), Title: row.Text("title"), Unit: row.Text("unit")}
		month, day, _ := row.DayOfYear("date")

		switch address, err := mail.NormalizeAddress(person.Email); {
		case err != nil:
			row.Warn("email", spreadsheet.Fault{Cause: spreadsheet.NoUsableAddress, Detail: err.Error()})

			roster.NoAddressCount++
		case rowOf[address] != 0:
			row.Warn("email", spreadsheet.Fault{Cause: spreadsheet.RepeatedRow, OtherRow: rowOf[address]})

			person.Email = address
		default:
			person.Email, rowOf[address] = address, row.Number()
		}

		if month == time.February && day == 29 {
			roster.LeapDayCount++
		}

		person = person.tidy()
		entries = append(entries, &notificationv1.RosterEntry{
			Name: person.Name, Email: person.Email, Title: person.Title, Unit: person.Unit, Month: int32(month), Day: int32(day),
		})
	}

	// A roster of nobody would make every day look empty.
	if roster.PeopleCount = int32(len(entries)); len(entries) == 0 {
		for row := range file.Rows() {
			row.Require("date")
		}
	}

	return roster, entries
}

// readName takes a name beside a surname, with no first name, for the first name: English has one header for both.
func readName(file *spreadsheet.Table, row spreadsheet.Row) string {
	name, first, last := row.Text("name"), row.Text("first_name"), row.Text("last_name")

	if !file.Has("first_name") && last != "" && !strings.HasSuffix(foldWords(name), foldWords(last)) {
		name, first = "", name
	}

	if name = cmp.Or(name, strings.TrimSpace(first+" "+last)); name == "" && file.Has("name") {
		row.Require("name")
	} else if name == "" {
		row.Require("first_name")
	}

	return name
}

func foldWords(text string) string {
	return " " + strings.Join(list.Map(strings.Fields(text), spreadsheet.Fold), " ")
}

func saveRoster(ctx context.Context, tx *postgres.Tx, roster *notificationv1.Roster, entries []*notificationv1.RosterEntry) (int64, error) {
	type entry = notificationv1.RosterEntry

	for batch := range slices.Chunk(entries, importBatch) {
		_, err := tx.Exec(ctx, insertRosterEntries,
			list.Map(batch, (*entry).GetName), list.Map(batch, (*entry).GetEmail), list.Map(batch, (*entry).GetTitle),
			list.Map(batch, (*entry).GetUnit), list.Map(batch, (*entry).GetMonth), list.Map(batch, (*entry).GetDay))
		if err != nil {
			return 0, err
		}
	}

	row, err := tx.Roster.Create().
		SetPeopleCount(roster.GetPeopleCount()).SetNoAddressCount(roster.GetNoAddressCount()).SetLeapDayCount(roster.GetLeapDayCount()).
		SetUploadedAt(roster.GetUploadedAt().AsTime()).Save(ctx)
	if err != nil {
		return 0, err
	}

	return row.ID, nil
}
