package roster

import (
	"cmp"
	"context"
	"strings"
	"time"

	apiv1 "github.com/dakik-dev/dakik/gen/dakik/api/v1"
	notificationv1 "github.com/dakik-dev/dakik/gen/dakik/notification/v1"
	"github.com/dakik-dev/dakik/internal/list"
	"github.com/dakik-dev/dakik/internal/mail"
	"github.com/dakik-dev/dakik/internal/notification/person"
	"github.com/dakik-dev/dakik/internal/spreadsheet"
)

// EmailHeaders are the other names of a column of addresses.
var EmailHeaders = []string{
	"email address", "mail", "mail address", "work email", "e-posta", "e-posta adresi", "elektronik posta", "kurumsal e-posta",
	"mail adresi", "e-mail adresi",
}

var form = spreadsheet.Form{
	{Name: "name", Required: true, Unless: "first_name", Aliases: []string{
		"full name", "name surname", "employee name", "ad soyad", "adı soyadı", "ad ve soyad", "adı ve soyadı", "isim soyisim", "personel adı",
	}},
	{Name: "first_name", Aliases: []string{"given name", "ad", "adı", "isim"}},
	{Name: "last_name", Aliases: []string{"surname", "family name", "soyad", "soyadı", "soyisim", "personel soyadı"}},
	{Name: "email", Required: true, Aliases: EmailHeaders, Recognize: func(text string) bool {
		_, err := mail.NormalizeAddress(text)

		return err == nil
	}},
	{Name: "title", Aliases: []string{"job title", "ünvan", "ünvanı"}},
	{Name: "unit", Aliases: []string{"department", "birim", "birimi", "departman", "bölüm", "bölümü"}},
	{Name: "date", Required: true, Aliases: []string{
		"birthday", "birth date", "date of birth", "dob", "doğum tarihi", "doğum günü", "tarih",
	}},
}

// File is an uploaded roster that has been read without an error.
type File struct {
	// Summary has the counts, and no id or time yet.
	Summary *notificationv1.Roster
	Entries []*notificationv1.RosterEntry
	Report  *apiv1.TableReport
}

// Read returns the people in a spreadsheet, or an error that lists the cells which are wrong.
func Read(ctx context.Context, upload *apiv1.Upload) (File, error) {
	table, err := spreadsheet.Read(ctx, upload, form)
	if err != nil {
		return File{}, err
	}

	summary, entries := readRows(table)
	if err := table.Err(); err != nil {
		return File{}, err
	}

	return File{Summary: summary, Entries: entries, Report: table.Report()}, nil
}

// readRows keeps whoever has no usable address, as a staff service would, so that their day says why they got no mail.
func readRows(table *spreadsheet.Table) (*notificationv1.Roster, []*notificationv1.RosterEntry) {
	summary, entries := &notificationv1.Roster{}, make([]*notificationv1.RosterEntry, 0, table.Len())
	rowOf := make(map[string]int32, table.Len())

	for row := range table.Rows() {
		if row.Empty("date") {
			row.Warn("date", spreadsheet.Fault{Cause: spreadsheet.NoDate})

			continue
		}

		who := person.Person{Name: readName(table, row), Email: row.Text("email"), Title: row.Text("title"), Unit: row.Text("unit")}
		month, day, _ := row.DayOfYear("date")

		switch address, err := mail.NormalizeAddress(who.Email); {
		case err != nil:
			row.Warn("email", spreadsheet.Fault{Cause: spreadsheet.NoUsableAddress, Detail: err.Error()})

			summary.NoAddressCount++
		case rowOf[address] != 0:
			row.Warn("email", spreadsheet.Fault{Cause: spreadsheet.RepeatedRow, OtherRow: rowOf[address]})

			who.Email = address
		default:
			who.Email, rowOf[address] = address, row.Number()
		}

		if month == time.February && day == 29 {
			summary.LeapDayCount++
		}

		who = who.Sanitize()
		entries = append(entries, &notificationv1.RosterEntry{
			Name: who.Name, Email: who.Email, Title: who.Title, Unit: who.Unit, Month: int32(month), Day: int32(day),
		})
	}

	// A roster of nobody would make every day look empty.
	if summary.PeopleCount = int32(len(entries)); len(entries) == 0 {
		for row := range table.Rows() {
			row.Require("date")
		}
	}

	return summary, entries
}

// readName takes a name beside a surname, with no first name, for the first name: English has one header for both.
func readName(table *spreadsheet.Table, row spreadsheet.Row) string {
	name, first, last := row.Text("name"), row.Text("first_name"), row.Text("last_name")

	if !table.Has("first_name") && last != "" && !strings.HasSuffix(foldWords(name), foldWords(last)) {
		name, first = "", name
	}

	if name = cmp.Or(name, strings.TrimSpace(first+" "+last)); name == "" && table.Has("name") {
		row.Require("name")
	} else if name == "" {
		row.Require("first_name")
	}

	return name
}

func foldWords(text string) string {
	return " " + strings.Join(list.Map(strings.Fields(text), spreadsheet.Fold), " ")
}
