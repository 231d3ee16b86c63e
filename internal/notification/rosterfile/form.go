package rosterfile

import (
	"cmp"
	"slices"
	"strings"

	"github.com/dakik-dev/dakik/internal/list"
	"github.com/dakik-dev/dakik/internal/mail"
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
	{Name: "title", Aliases: []string{"job title", "unvan", "unvanı"}},
	{Name: "unit", Aliases: []string{"department", "birim", "birimi", "departman", "bölüm", "bölümü"}},
	{Name: "date", Required: true, Aliases: []string{
		"birthday", "birth date", "date of birth", "dob", "doğum tarihi", "doğum günü", "tarih",
	}},
	{Name: "status", Aliases: slices.Concat(statusHeaders, activeHeaders, inactiveHeaders), Watch: watchStatus},
	{Name: "deceased", Aliases: deathHeaders, Watch: watchDeath},
	{Name: "leaving_date", Watch: watchLeavingDate, Aliases: []string{
		"leave date", "termination date", "exit date", "date of leaving", "ayrılış tarihi", "ayrılma tarihi", "işten ayrılış tarihi",
		"işten ayrılma tarihi", "işten çıkış tarihi", "çıkış tarihi",
	}},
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
