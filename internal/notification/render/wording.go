package render

import (
	"embed"
	"fmt"
	"strings"
	"text/template"
	"time"

	"github.com/dakik-dev/dakik/internal/notification/person"
)

//go:embed wording/*.tmpl
var wordingFiles embed.FS

// wording is all that Dakik itself says in one language.
type wording struct {
	tag    string
	months []string
	// approverMails define NAME.subject, NAME.body and NAME.link for each mail to approvers.
	approverMails *template.Template

	greetingSubject, greetingBody string
	samplePerson                  person.Person
	testPrefix                    string
	// optOutQuestion and optOutLabel make a greeting's footer.
	optOutQuestion, optOutLabel string
}

// wordings are keyed by the language as it is stored.
var wordings = map[string]*wording{
	"turkish": {
		tag:             "tr",
		months:          strings.Fields("Ocak Şubat Mart Nisan Mayıs Haziran Temmuz Ağustos Eylül Ekim Kasım Aralık"),
		approverMails:   template.Must(template.ParseFS(wordingFiles, "wording/turkish.tmpl")),
		greetingSubject: "Doğum gününüz kutlu olsun{{if .Name}}, {{.Name}}{{end}}!",
		greetingBody: "{{if .Name}}Sayın {{.Name}}{{else}}Değerli çalışma arkadaşımız{{end}},\n\n" +
			"Doğum gününüzü içtenlikle kutlar, yeni yaşınızın size ve sevdiklerinize sağlık, mutluluk ve başarı getirmesini dileriz.\n\n" +
			"İyi ki aramızdasınız.",
		samplePerson:   person.Person{Name: "Ad Soyad", Email: "ad.soyad@example.org", Title: "Unvan", Unit: "Birim"},
		testPrefix:     "[Deneme]",
		optOutQuestion: "Bu kutlamaları almak istemiyor musunuz?",
		optOutLabel:    "Listeden çıkın",
	},
	"english": {
		tag:             "en",
		months:          strings.Fields("January February March April May June July August September October November December"),
		approverMails:   template.Must(template.ParseFS(wordingFiles, "wording/english.tmpl")),
		greetingSubject: "Happy birthday{{if .Name}}, {{.Name}}{{end}}!",
		greetingBody: "Dear {{if .Name}}{{.Name}}{{else}}colleague{{end}},\n\n" +
			"Happy birthday! We wish you a year of good health and happiness, at work and at home.\n\n" +
			"We are glad to have you with us.",
		samplePerson:   person.Person{Name: "Full Name", Email: "full.name@example.org", Title: "Title", Unit: "Unit"},
		testPrefix:     "[Test]",
		optOutQuestion: "Would you rather not get these greetings?",
		optOutLabel:    "Opt out",
	},
}

func (w *wording) date(date time.Time) string {
	return fmt.Sprintf("%d %s %d", date.Day(), w.months[date.Month()-1], date.Year())
}

func (w *wording) dateTime(instant time.Time, zone *time.Location) string {
	return w.date(instant.In(zone)) + " " + instant.In(zone).Format("15:04")
}
