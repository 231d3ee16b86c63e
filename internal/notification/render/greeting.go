// Package render makes the subject, the text and the HTML of every mail. It needs no database.
//
// A mail is written as plain text, and its HTML is made from that, so neither a template nor a name is ever read as
// HTML. A template that ParseGreeting accepts renders for anybody. A mail to approvers names none of a day's people.
package render

import (
	"cmp"
	"strings"
	"text/template"
	"time"

	apiv1 "github.com/dakik-dev/dakik/gen/dakik/api/v1"
	notificationv1 "github.com/dakik-dev/dakik/gen/dakik/notification/v1"
	"github.com/dakik-dev/dakik/internal/api/apierror"
	"github.com/dakik-dev/dakik/internal/column"
	"github.com/dakik-dev/dakik/internal/notification/person"
)

// Greeting is the mail that staff get.
type Greeting struct {
	wording       *wording
	subject, body *template.Template
}

// placeholderValues are what a template's placeholders stand for.
type placeholderValues struct {
	person.Person

	Date string
}

// WithDefaults replaces an empty template with the language's built-in one.
func WithDefaults(source column.Greeting) column.Greeting {
	builtIn := wordings[source.Language]
	source.Subject, source.Body = cmp.Or(source.Subject, builtIn.greetingSubject), cmp.Or(source.Body, builtIn.greetingBody)

	return source
}

// ParseGreeting checks the templates, after WithDefaults. Its error names the field that is wrong.
func ParseGreeting(source column.Greeting) (*Greeting, error) {
	const reason = apiv1.ErrorReason_ERROR_REASON_INVALID_TEMPLATE

	source = WithDefaults(source)

	if strings.ContainsAny(strings.TrimSpace(source.Subject), "\r\n") {
		return nil, apierror.Field(reason, "subject_template", "must be one line")
	}

	subject, err := parseTemplate(source.Subject)
	if err != nil {
		return nil, apierror.Field(reason, "subject_template", "%v", err)
	}

	body, err := parseTemplate(source.Body)
	if err != nil {
		return nil, apierror.Field(reason, "body_template", "%v", err)
	}

	return &Greeting{wording: wordings[source.Language], subject: subject, body: body}, nil
}

// Render returns one person's greeting.
func (g *Greeting) Render(to person.Person, date time.Time) *notificationv1.Mail {
	values := placeholderValues{Person: to, Date: g.wording.date(date)}

	return layOut(plainMail{Language: g.wording.tag, Subject: execute(g.subject, values), Body: execute(g.body, values)})
}

// SamplePerson stands in for a real one in a preview or a test.
func (g *Greeting) SamplePerson() person.Person {
	return g.wording.samplePerson
}

// TestPrefix goes before the subject of a test mail.
func (g *Greeting) TestPrefix() string {
	return g.wording.testPrefix
}
