package render

import (
	_ "embed"
	"html/template"
	"io"
	"strings"

	notificationv1 "github.com/dakik-dev/dakik/gen/dakik/notification/v1"
	"github.com/dakik-dev/dakik/internal/mail"
)

const maxSubjectLength = 500

//go:embed layout.html
var layoutSource string

var layout = template.Must(template.New("layout").Parse(layoutSource))

// plainMail is a mail as plain text. Both of its parts are made from that, so nothing that a person or an admin wrote is
// ever taken for HTML.
type plainMail struct {
	Language      string
	Subject, Body string
	// Link, if there is one, follows the body.
	Link, LinkLabel string
}

func layOut(content plainMail) *notificationv1.Mail {
	content.Subject = mail.OneLine(content.Subject, maxSubjectLength)
	content.Body = strings.TrimSpace(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(content.Body))

	text := content.Body + "\n"
	if content.Link != "" {
		text += "\n" + content.LinkLabel + ":\n" + content.Link + "\n"
	}

	return &notificationv1.Mail{Subject: content.Subject, Text: text, Html: execute(layout, content)}
}

// Paragraphs gives the layout the body's lines, in the groups that blank lines make.
func (m plainMail) Paragraphs() (paragraphs [][]string) {
	for paragraph := range strings.SplitSeq(m.Body, "\n\n") {
		if paragraph = strings.TrimSpace(paragraph); paragraph != "" {
			paragraphs = append(paragraphs, strings.Split(paragraph, "\n"))
		}
	}

	return paragraphs
}

// execute is for templates that are built in or have passed parseTemplate, which fail only through a bug.
func execute(source interface{ Execute(io.Writer, any) error }, values any) string {
	var text strings.Builder

	if err := source.Execute(&text, values); err != nil {
		panic(err)
	}

	return text.String()
}
