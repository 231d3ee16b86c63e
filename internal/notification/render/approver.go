package render

import (
	"cmp"
	"strings"
	"time"

	notificationv1 "github.com/dakik-dev/dakik/gen/dakik/notification/v1"
	"github.com/dakik-dev/dakik/internal/column"
	"github.com/dakik-dev/dakik/internal/list"
	"github.com/dakik-dev/dakik/internal/mail"
	"github.com/dakik-dev/dakik/internal/notification/person"
	"github.com/dakik-dev/dakik/internal/notification/stage"
)

// ApproverMails renders the mails that approvers get, from the templates in wording/.
type ApproverMails struct {
	Language string
	Zone     *time.Location
	Today    time.Time
	// NotificationTime is when the greetings go, as in 10:00.
	NotificationTime string
	PublicURL        string
}

// maxLostLines bounds the lost days that a mail lists.
const maxLostLines = 14

// dayValues are what a mail says of a day: counts, and never a person.
type dayValues struct {
	Date, Weekday             string
	ToMail, Excluded, Pending int32
	// State is waiting, automatic, nobody, cancelled or approved. Reason is why a day was cancelled, as it is stored.
	State, Reason     string
	Today, Due, Large bool
}

var dayStates = map[notificationv1.RunStage]string{
	notificationv1.RunStage_RUN_STAGE_WAITING:   "waiting",
	notificationv1.RunStage_RUN_STAGE_MISSED:    "cancelled",
	notificationv1.RunStage_RUN_STAGE_AUTOMATIC: "automatic",
	notificationv1.RunStage_RUN_STAGE_NOBODY:    "nobody",
	notificationv1.RunStage_RUN_STAGE_CANCELLED: "cancelled",
	notificationv1.RunStage_RUN_STAGE_UNKNOWN:   "cancelled",
}

// Trouble is the past days whose greetings did not go on their day.
type Trouble struct {
	// Lost never go, and Late were approved and still do.
	Lost, Late []*notificationv1.Run
}

// Approval asks for the approval of one or more days, or says why none is needed.
func (a ApproverMails) Approval(days []*notificationv1.Run, trouble Trouble) *notificationv1.Mail {
	values, lost := a.daysValues(days), trouble.Lost
	values["LostCount"], values["Lost"] = len(lost), list.Map(lost[max(0, len(lost)-maxLostLines):], a.dayValues)
	values["Late"] = list.Map(trouble.Late, a.dayValues)

	if len(days) == 1 {
		return a.render("approval", a.daysURL(days), values)
	}

	return a.render("approval-days", a.daysURL(days), values)
}

// Reminder names the days that still wait for approval.
func (a ApproverMails) Reminder(days []*notificationv1.Run) *notificationv1.Mail {
	return a.render("reminder", a.daysURL(days), a.daysValues(days))
}

// PartlySent gives the counts of a day that has ended with rejected or unknown mails.
func (a ApproverMails) PartlySent(day *column.PartlySent) *notificationv1.Mail {
	return a.render("partly-sent", a.panelURL()+"/"+day.Date.Format(time.DateOnly), map[string]any{
		"Date": wordings[a.Language].date(day.Date), "Sent": day.Sent, "Rejected": day.Rejected, "Unknown": day.Unknown,
	})
}

func (a ApproverMails) daysValues(runs []*notificationv1.Run) map[string]any {
	days := list.Map(runs, a.dayValues)
	values := map[string]any{"Days": days, "First": days[0], "Last": days[len(days)-1]}

	for _, day := range days {
		values[day.State] = true

		if day.Large && day.State == "waiting" {
			values["large"] = true
		}
	}

	return values
}

func (a ApproverMails) dayValues(run *notificationv1.Run) dayValues {
	date, _ := time.Parse(time.DateOnly, run.GetDate()) // The server wrote it.

	return dayValues{
		Date: wordings[a.Language].date(date), Weekday: date.Weekday().String(),
		ToMail: stage.People(run), Excluded: run.GetCounts().GetExcluded(), Pending: run.GetCounts().GetPending(),
		State:  cmp.Or(dayStates[run.GetStage()], "approved"),
		Reason: strings.ToLower(strings.TrimPrefix(run.GetCancelReason().String(), "CANCEL_REASON_")),
		Today:  date.Equal(a.Today), Due: run.GetDue(), Large: run.GetUnusuallyLarge(),
	}
}

// daysURL leads to the one day, or to the page that has all the coming ones.
func (a ApproverMails) daysURL(days []*notificationv1.Run) string {
	if len(days) == 1 {
		return a.panelURL() + "/" + days[0].GetDate()
	}

	return a.panelURL()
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
