package message

import (
	"cmp"
	_ "embed"
	"errors"
	"fmt"
	htmltemplate "html/template"
	"slices"
	"strings"
	texttemplate "text/template"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	adminv1 "github.com/dakik-dev/dakik/gen/dakik/admin/v1"
	"github.com/dakik-dev/dakik/internal/alert/cause"
	"github.com/dakik-dev/dakik/internal/list"
	"github.com/dakik-dev/dakik/internal/mail"
	"github.com/dakik-dev/dakik/internal/schedule"
)

const (
	maxSubjectLength = 200
	timeLayout       = "2006-01-02 15:04 MST"
)

var (
	//go:embed mail.txt
	textSource string
	//go:embed mail.html
	htmlSource string

	textTemplate = texttemplate.Must(texttemplate.New("").Parse(textSource))
	htmlTemplate = htmltemplate.Must(htmltemplate.New("").Parse(htmlSource))
)

// mailView is what both templates show.
type mailView struct {
	Language, Intro, Open string
	Sections              []section
	SentBy                string
}

// section is about one alert.
type section struct {
	Headline, Times, Advice, Link string
	Critical, Resolved            bool
	Notes                         []string
	Examples                      []example
}

type example struct{ Name, Time, Detail, Link string }

// Mail returns the subject and the two bodies. What matters most comes first, and is the subject.
func (m Message) Mail() (mail.Message, error) {
	words, events, name := m.words(), byImportance(m.Events), oneLine(m.Subscription)

	view := mailView{
		Language: words.code, Open: words.open, Sections: list.Map(events, m.section),
		SentBy: fmt.Sprintf(words.sentBy, name),
	}

	subject := words.testSubject
	if m.isTest() {
		view.Intro = fmt.Sprintf(words.testSentence, name)
	} else {
		subject = mail.OneLine(view.Sections[0].Headline, maxSubjectLength)
	}

	if len(events) > 1 {
		subject += fmt.Sprintf(words.others, len(events)-1)
	}

	var text, html strings.Builder

	err := errors.Join(textTemplate.Execute(&text, view), htmlTemplate.Execute(&html, view))

	return mail.Message{Date: m.At, Subject: "[Dakik] " + subject, Text: text.String(), HTML: html.String()}, err
}

// byImportance returns the last event of each alert: the open ones first, of those the ones with new items, and of those the critical.
// Among those, a pump that may be on comes first.
func byImportance(events []*adminv1.AlertEvent) []*adminv1.AlertEvent {
	last := map[int64]*adminv1.AlertEvent{}
	for _, event := range events {
		last[event.GetAlert().GetId()] = event
	}

	first := func(a, b bool) int { return map[bool]int{true: 1}[b] - map[bool]int{true: 1}[a] }

	events = list.Filter(events, func(event *adminv1.AlertEvent) bool { return last[event.GetAlert().GetId()] == event })
	slices.SortStableFunc(events, func(a, b *adminv1.AlertEvent) int {
		return cmp.Or(first(!isResolution(a), !isResolution(b)), first(a.GetAddedCount() > 0, b.GetAddedCount() > 0),
			first(isCritical(a), isCritical(b)), first(causeOf(a) == cause.StopUnconfirmed, causeOf(b) == cause.StopUnconfirmed))
	})

	return events
}

func (m Message) section(event *adminv1.AlertEvent) section {
	words, alert := m.words(), event.GetAlert()

	zone := ""
	if examples := alert.GetExamples(); len(examples) > 0 {
		zone = examples[0].GetTimezone()
	}

	s := section{
		Headline: oneLine(words.headline(event)), Times: words.openedAt + ": " + timeIn(zone, alert.GetOpenedAt()),
		Link: m.link(alert.GetPath()), Critical: isCritical(event), Resolved: isResolution(event), Notes: list.Map(m.notes(event), oneLine),
		Examples: list.Map(alert.GetExamples(), func(item *adminv1.AlertItem) example {
			parts := list.Filter([]string{cause.Code(item.GetErrorCode(), m.Language), item.GetDetail()}, func(part string) bool { return part != "" })

			return example{
				Name: oneLine(item.GetName()), Time: timeIn(item.GetTimezone(), item.GetOpenedAt()),
				Detail: oneLine(strings.Join(parts, ", ")), Link: m.link(item.GetPath()),
			}
		}),
	}

	if s.Resolved {
		s.Times += ", " + words.resolvedAt + ": " + timeIn(zone, alert.GetResolvedAt())
	} else if event.GetAddedCount() > 0 {
		s.Advice = alert.GetAdvice()
	}

	return s
}

// timeIn gives a time in a device's zone, or in UTC if that is not known.
func timeIn(zone string, at *timestamppb.Timestamp) string {
	location, _ := schedule.LoadZone(zone)

	return at.AsTime().In(cmp.Or(location, time.UTC)).Format(timeLayout)
}

func oneLine(text string) string {
	return mail.OneLine(text, maxLineLength)
}
