package render

import (
	"strings"
	"time"

	notificationv1 "github.com/dakik-dev/dakik/gen/dakik/notification/v1"
	"github.com/dakik-dev/dakik/internal/column"
	"github.com/dakik-dev/dakik/internal/mail"
	"github.com/dakik-dev/dakik/internal/notification/person"
)

// ApproverMails renders the mails that approvers get, from the templates in wording/.
type ApproverMails struct {
	Language string
	Zone     *time.Location
	// NotificationTime is when the greetings go, as in 10:00.
	NotificationTime string
	PublicURL        string
}

// Day is what the approval mail says of a day: counts, and never a person.
type Day struct {
	Date             time.Time
	ToMail, Excluded int32
	AutoApprove      bool
	// Due says that the notification time has come.
	Due bool
}

// Approval asks for a day's approval, or says why none is needed.
func (a ApproverMails) Approval(day Day) *notificationv1.Mail {
	return a.render("approval", a.panelURL()+"/"+day.Date.Format(time.DateOnly), map[string]any{
		"Date":     wordings[a.Language].date(day.Date),
		"ToMail":   day.ToMail,
		"Excluded": day.Excluded,
		"Auto":     day.AutoApprove,
		"Due":      day.Due,
	})
}

// AutoApproveSwitched says who switched auto-approve on or off, and when.
func (a ApproverMails) AutoApproveSwitched(change *column.Switch, at time.Time) *notificationv1.Mail {
	return a.render("switch", a.panelURL(), map[string]any{
		"On":   change.On,
		"By":   mail.OneLine(change.By, person.MaxFieldLength),
		"When": wordings[a.Language].dateTime(at, a.Zone),
	})
}

// Alert says that a duty has failed repeatedly.
func (a ApproverMails) Alert(alert *column.Alert, stillFailing bool) *notificationv1.Mail {
	return a.render("alert", a.panelURL(), map[string]any{
		"Duty":         alert.Duty,
		"Failures":     alert.Failures,
		"Since":        wordings[a.Language].dateTime(alert.Since, a.Zone),
		"Cause":        alert.Cause,
		"StillFailing": stillFailing,
	})
}

// SignIn carries a sign-in link.
func (a ApproverMails) SignIn(url string, lifetime time.Duration) *notificationv1.Mail {
	return a.render("sign-in", url, map[string]any{"Minutes": lifetime.Minutes()})
}

func (a ApproverMails) panelURL() string {
	return strings.TrimRight(a.PublicURL, "/") + "/mail"
}

func (a ApproverMails) render(name, link string, values map[string]any) *notificationv1.Mail {
	words := wordings[a.Language]
	values["Time"], values["Zone"] = a.NotificationTime, a.Zone.String()

	part := func(suffix string) string { return execute(words.approverMails.Lookup(name+suffix), values) }

	return layOut(plainMail{
		Language:  words.tag,
		Subject:   part(".subject"),
		Body:      part(".body"),
		Link:      link,
		LinkLabel: part(".link"),
	})
}
