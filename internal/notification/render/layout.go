package render

import (
	"io"
	"strings"

	notificationv1 "github.com/dakik-dev/dakik/gen/dakik/notification/v1"
	"github.com/dakik-dev/dakik/internal/mail"
)

const maxSubjectLength = 500

// The styles are inline, since many mail programs drop a style sheet.
const (
	fontStyle   = "font-family: 'Segoe UI', Helvetica, Arial, sans-serif; font-size: 16px; line-height: 1.5"
	buttonStyle = "display: inline-block; padding: 10px 20px; border-radius: 6px; background: #1864ab; color: #ffffff; text-decoration: none"
)

var (
	// escapeHTML is for text, and for an attribute in double quotes.
	escapeHTML = strings.NewReplacer(
		"\x00", "\uFFFD", `"`, "&#34;", "&", "&amp;", "'", "&#39;", "+", "&#43;", "<", "&lt;", ">", "&gt;").Replace
	unifyLineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace
)

// plainMail is a mail as plain text. Both of its parts are made from that, so nothing that a person or an admin wrote is
// ever taken for HTML.
type plainMail struct {
	Language      string
	Subject, Body string
	// Link, if there is one, follows the body.
	Link, LinkLabel string
	Footer          footer
}

// footer ends both parts of a mail. The zero value is none.
type footer struct {
	text, html string
}

func layOut(content plainMail) *notificationv1.Mail {
	subject := mail.OneLine(content.Subject, maxSubjectLength)
	body := strings.TrimSpace(unifyLineEnds(content.Body))

	text := body + "\n"
	html := []string{head(content.Language, subject), `<body style="margin: 0; padding: 24px; ` + fontStyle + "\">\n<div style=\"max-width: 560px\">\n"}

	for paragraph := range strings.SplitSeq(body, "\n\n") {
		if paragraph = strings.TrimSpace(paragraph); paragraph != "" {
			html = append(html, "<p>", strings.ReplaceAll(escapeHTML(paragraph), "\n", "<br>"), "</p>\n")
		}
	}

	if content.Link != "" {
		text += "\n" + content.LinkLabel + ":\n" + content.Link + "\n"
		html = append(html, "<p>", anchor(content.Link, buttonStyle, content.LinkLabel), "</p>\n")
	}

	html = append(html, content.Footer.html, "</div>\n</body>\n</html>\n")

	return &notificationv1.Mail{Subject: subject, Text: text + content.Footer.text, Html: strings.Join(html, "")}
}

// contentWidth is the widest that a Markdown greeting's text and images get, in pixels. The page adds its padding.
const contentWidth = 560

// A Markdown greeting is a white page in the middle of the window. Outlook knows neither max-width nor the padding of a
// div, so it is made of tables, of which only Outlook sees the one with a fixed width.
const (
	table      = `<table role="presentation" cellpadding="0" cellspacing="0" border="0"`
	beforePage = `<body style="margin: 0; padding: 0; background: #f1f3f5">
` + table + ` width="100%" style="table-layout: fixed; background: #f1f3f5"><tr><td align="center" style="padding: 16px 8px">
<!--[if mso]>` + table + ` width="608"><tr><td><![endif]-->
` + table + ` width="100%" style="max-width: 608px; table-layout: fixed">
<tr><td align="left" style="padding: 24px 24px 8px; border-radius: 8px; background: #ffffff; color: #212529; word-wrap: break-word; ` + fontStyle + `">
`
	afterPage = `</td></tr>
</table>
<!--[if mso]></td></tr></table><![endif]-->
</td></tr></table>
</body>
</html>
`
	beforeFooter = "</td></tr>\n" + `<tr><td align="center" style="padding: 0 24px; ` + fontStyle + "\">\n"
)

// layOutPage is layOut for a body that is already text and HTML.
func layOutPage(language, subject, text, html string, end footer) *notificationv1.Mail {
	subject = mail.OneLine(subject, maxSubjectLength)

	// A greeting may be nothing but a card.
	if text == "" {
		text = subject
	}

	if end.html != "" {
		end.html = beforeFooter + end.html
	}

	return &notificationv1.Mail{
		Subject: subject,
		Text:    text + "\n" + end.text,
		Html:    head(language, subject) + beforePage + html + end.html + afterPage,
	}
}

func head(language, subject string) string {
	return `<!doctype html>
<html lang="` + language + `">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>` + escapeHTML(subject) + `</title>
</head>
`
}

func anchor(url, style, label string) string {
	return `<a href="` + escapeHTML(url) + `" style="` + style + `">` + escapeHTML(label) + "</a>"
}

// optOutFooter is none for an empty URL.
func (w *wording) optOutFooter(url string) footer {
	if url == "" {
		return footer{}
	}

	return footer{
		text: "\n-- \n" + w.optOutQuestion + " " + w.optOutLabel + ":\n" + url + "\n",
		html: `<p style="margin: 24px 0 8px; font-size: 13px; color: #5c636a">` + escapeHTML(w.optOutQuestion) + " " +
			anchor(url, "color: #5c636a; white-space: nowrap", w.optOutLabel) + "</p>\n",
	}
}

// execute is for templates that are built in or have passed parseTemplate, which fail only through a bug.
func execute(source interface{ Execute(io.Writer, any) error }, values any) string {
	var text strings.Builder

	if err := source.Execute(&text, values); err != nil {
		panic(err)
	}

	return text.String()
}
