// Package render makes the subject, the text and the HTML of every mail. It needs no database.
//
// A mail is written as plain text or as Markdown without HTML, and its HTML is made from that. Markdown is parsed before
// a person's fields are put in, so they are never read as markup. A template that ParseGreeting accepts renders for
// anybody. A mail to approvers names none of a day's people.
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
	"github.com/dakik-dev/dakik/internal/mail"
	"github.com/dakik-dev/dakik/internal/notification/person"
)

// Greeting is the mail that staff get.
type Greeting struct {
	source        column.Greeting
	wording       *wording
	subject, body *template.Template
	// variants is nil for plain text.
	variants variants
	// encoded has the content of the images, by their names.
	encoded map[string]mail.Image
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

// ParseGreeting checks the templates, after WithDefaults. Its error names the field that is wrong. The body may show any
// of the images, and those that it does need SetImageContent before a mail is rendered.
func ParseGreeting(source column.Greeting, images []Image) (*Greeting, error) {
	const reason = apiv1.ErrorReason_ERROR_REASON_INVALID_TEMPLATE

	source = WithDefaults(source)

	if strings.ContainsAny(strings.TrimSpace(source.Subject), "\r\n") {
		return nil, apierror.Field(reason, "subject_template", "must be one line").Because(apiv1.ErrorCause_ERROR_CAUSE_SUBJECT_NOT_ONE_LINE)
	}

	subject, err := parseTemplate(source.Subject)
	if err != nil {
		return nil, apierror.Field(reason, "subject_template", "%v", err).WithCauseOf(err)
	}

	greeting := &Greeting{source: source, wording: wordings[source.Language], subject: subject, encoded: map[string]mail.Image{}}

	if greeting.body, err = parseTemplate(source.Body); err == nil && source.Markdown {
		greeting.variants, err = parseVariants(greeting.body, images)
	}

	if err != nil {
		return nil, apierror.Field(reason, "body_template", "%v", err).WithCauseOf(err)
	}

	return greeting, nil
}

// Images returns the images that the greeting shows to anybody.
func (g *Greeting) Images() []Image {
	return g.variants.images()
}

// SetImageContent encodes one of Images, once for all the mails.
func (g *Greeting) SetImageContent(image Image, content []byte) {
	g.encoded[image.Name] = mail.NewImage(image.contentID(), image.fileName(), image.ContentType, content)
}

// Render returns one person's greeting, and the images that its HTML refers to. An empty optOutURL leaves out the footer.
func (g *Greeting) Render(to person.Person, date time.Time, optOutURL string) (content *notificationv1.Mail, images []mail.Image) {
	values := placeholderValues{Person: to, Date: g.wording.date(date)}
	subject, end := execute(g.subject, values), g.wording.optOutFooter(optOutURL)

	if g.variants == nil {
		content = layOut(plainMail{Language: g.wording.tag, Subject: subject, Body: execute(g.body, values), Footer: end})
	} else {
		text, html, shown := g.variants.render(values)
		content = layOutPage(g.wording.tag, subject, text, html, end)

		for _, image := range shown {
			images = append(images, g.encoded[image.Name])
		}
	}

	content.SenderName, content.ReplyTo = g.source.SenderName, g.source.ReplyTo

	return content, images
}

// Preview is Render for a browser, with the images in the HTML.
func (g *Greeting) Preview(to person.Person, date time.Time, optOutURL string) *notificationv1.Mail {
	content, images := g.Render(to, date, optOutURL)

	for _, image := range images {
		dataURL := "data:" + image.ContentType + ";base64," + strings.ReplaceAll(string(image.Base64), "\r\n", "")
		content.Html = strings.ReplaceAll(content.GetHtml(), `src="cid:`+image.ContentID+`"`, `src="`+dataURL+`"`)
	}

	return content
}

// SamplePerson stands in for a real one in a preview or a test.
func (g *Greeting) SamplePerson() person.Person {
	return g.wording.samplePerson
}

// TestPrefix goes before the subject of a test mail.
func (g *Greeting) TestPrefix() string {
	return g.wording.testPrefix
}
