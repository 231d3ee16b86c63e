package notification

import (
	"embed"
	"fmt"
	"strings"
	"text/template"
	"time"

	"github.com/dakik-dev/dakik/ent"
	"github.com/dakik-dev/dakik/ent/mailsettings"
	"github.com/dakik-dev/dakik/ent/recipient"
	notificationv1 "github.com/dakik-dev/dakik/gen/dakik/notification/v1"
	"github.com/dakik-dev/dakik/internal/auth"
	"github.com/dakik-dev/dakik/internal/column"
)

//go:embed wording/*.tmpl
var wordingFiles embed.FS

// wording is all that Dakik itself says in one language.
type wording struct {
	tag    string
	months []string
	// letters define NAME.subject, NAME.body and NAME.link for each mail to approvers.
	letters *template.Template

	greetingSubject, greetingBody string
	// placeholder stands in for a person in a preview.
	placeholder Person
	testMark    string
}

var wordings = map[mailsettings.Language]*wording{
	mailsettings.LanguageTurkish: {
		tag:             "tr",
		months:          strings.Fields("Ocak Şubat Mart Nisan Mayıs Haziran Temmuz Ağustos Eylül Ekim Kasım Aralık"),
		letters:         template.Must(template.ParseFS(wordingFiles, "wording/turkish.tmpl")),
		greetingSubject: "Doğum gününüz kutlu olsun{{if .Name}}, {{.Name}}{{end}}!",
		greetingBody: "{{if .Name}}Sayın {{.Name}}{{else}}Değerli çalışma arkadaşımız{{end}},\n\n" +
			"Doğum gününüzü içtenlikle kutlar, yeni yaşınızın size ve sevdiklerinize sağlık, mutluluk ve başarı getirmesini dileriz.\n\n" +
			"İyi ki aramızdasınız.",
		placeholder: Person{Name: "Ad Soyad", Email: "ad.soyad@example.org", Title: "Unvan", Unit: "Birim"},
		testMark:    "[Deneme]",
	},
	mailsettings.LanguageEnglish: {
		tag:             "en",
		months:          strings.Fields("January February March April May June July August September October November December"),
		letters:         template.Must(template.ParseFS(wordingFiles, "wording/english.tmpl")),
		greetingSubject: "Happy birthday{{if .Name}}, {{.Name}}{{end}}!",
		greetingBody: "Dear {{if .Name}}{{.Name}}{{else}}colleague{{end}},\n\n" +
			"Happy birthday! We wish you a year of good health and happiness, at work and at home.\n\n" +
			"We are glad to have you with us.",
		placeholder: Person{Name: "Full Name", Email: "full.name@example.org", Title: "Title", Unit: "Unit"},
		testMark:    "[Test]",
	},
}

func (w *wording) date(date time.Time) string {
	return fmt.Sprintf("%d %s %d", date.Day(), w.months[date.Month()-1], date.Year())
}

func (w *wording) moment(instant time.Time, zone *time.Location) string {
	return w.date(instant.In(zone)) + " " + instant.In(zone).Format(timeOfDayLayout)
}

// approvalMail has the counts, and never a person.
func (s *Service) approvalMail(current settings, date time.Time, counted counts) *notificationv1.Mail {
	return s.write(current, "approval", s.mailPage()+"/"+dateText(date), map[string]any{
		"Date":     wordings[current.Language].date(date),
		"ToMail":   counted.of(recipient.StatusPending),
		"Excluded": counted.of(recipient.StatusExcluded),
		"Auto":     current.AutoApprove,
		"Due":      current.hasCome(date, current.NotificationTime),
	})
}

func (s *Service) switchMail(current settings, row *ent.Notice) *notificationv1.Mail {
	return s.write(current, "switch", s.mailPage(), map[string]any{
		"On":   row.News.AutoApprove.On,
		"By":   oneLine(row.News.AutoApprove.By, maxDetailLength),
		"When": wordings[current.Language].moment(row.CreatedAt, current.zone),
	})
}

func (s *Service) alertMail(current settings, alert *column.Alert, stillFailing bool) *notificationv1.Mail {
	return s.write(current, "alert", s.mailPage(), map[string]any{
		"Duty":         alert.Duty,
		"Failures":     alert.Failures,
		"Since":        wordings[current.Language].moment(alert.Since, current.zone),
		"Cause":        alert.Cause,
		"StillFailing": stillFailing,
	})
}

func (s *Service) signInMail(current settings, link auth.Link) *notificationv1.Mail {
	return s.write(current, "sign-in", link.URL(s.publicURL), map[string]any{"Minutes": auth.LinkLifetime.Minutes()})
}

func (s *Service) mailPage() string {
	return strings.TrimRight(s.publicURL, "/") + "/mail"
}

// write renders a mail to approvers.
func (s *Service) write(current settings, name, link string, values map[string]any) *notificationv1.Mail {
	words := wordings[current.Language]
	values["Time"], values["Zone"] = current.NotificationTime, current.Timezone

	part := func(suffix string) string { return execute(words.letters.Lookup(name+suffix), values) }

	return layOut(letter{
		Language:  words.tag,
		Subject:   part(".subject"),
		Body:      part(".body"),
		Link:      link,
		LinkLabel: part(".link"),
	})
}
