package notification

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"text/template"
	"text/template/parse"
	"time"

	"github.com/dakik-dev/dakik/ent"
	"github.com/dakik-dev/dakik/ent/mailsettings"
	apiv1 "github.com/dakik-dev/dakik/gen/dakik/api/v1"
	notificationv1 "github.com/dakik-dev/dakik/gen/dakik/notification/v1"
	"github.com/dakik-dev/dakik/internal/api/apierror"
	"github.com/dakik-dev/dakik/internal/column"
)

const templateHint = "a template may hold {{.Name}}, {{.Email}}, {{.Title}}, {{.Unit}}, {{.Date}} and {{if .Title}}…{{else}}…{{end}}"

var placeholders = []string{".Name", ".Email", ".Title", ".Unit", ".Date"}

// Slips that would parse as text, and reach every colleague as they stand.
var (
	nearPlaceholder = regexp.MustCompile(`(?i)\{ *\.?(name|email|title|unit|date) *\}`)
	markedUpFile    = regexp.MustCompile(`(?i)^\s*(<!doctype|<html|\{\\rtf)`)
)

// greeting is the mail that staff get.
type greeting struct {
	wording       *wording
	subject, body *template.Template
}

// greetingOf fills in the built-in templates.
func greetingOf(language mailsettings.Language, subject, body string) column.Greeting {
	builtIn := wordings[language]

	return column.Greeting{Language: string(language), Subject: cmp.Or(subject, builtIn.greetingSubject), Body: cmp.Or(body, builtIn.greetingBody)}
}

func (s settings) greeting() column.Greeting {
	return greetingOf(s.Language, s.SubjectTemplate, s.BodyTemplate)
}

// greetingOfDay is the one that the day's approval fixed, or until then that of the settings.
func (s *Service) greetingOfDay(ctx context.Context, row *ent.Day) (*greeting, error) {
	if row.Greeting != nil {
		return parseGreeting(*row.Greeting)
	}

	current, err := s.loadSettings(ctx, s.db.Client)
	if err != nil {
		return nil, err
	}

	return parseGreeting(current.greeting())
}

func parseGreeting(source column.Greeting) (*greeting, error) {
	const reason = apiv1.ErrorReason_ERROR_REASON_INVALID_TEMPLATE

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

	return &greeting{wording: wordings[mailsettings.Language(source.Language)], subject: subject, body: body}, nil
}

// parseTemplate allows only placeholders and conditions on them. So a template that has been saved can neither fail
// for some person nor loop.
func parseTemplate(source string) (*template.Template, error) {
	if markedUpFile.MatchString(source) {
		return nil, errors.New("is HTML or RTF, and a template is plain text")
	}

	// The parser starts its errors with the template's name, and the number of the line.
	parsed, err := template.New("line").Parse(source)
	if err != nil {
		return nil, fmt.Errorf("%s; %s", strings.Replace(err.Error(), "template: line:", "line ", 1), templateHint)
	}

	if len(parsed.Templates()) > 1 {
		return nil, errors.New("defines another template; " + templateHint)
	}

	if stray := firstStrayNode(parsed.Root); stray != nil {
		line := 1 + strings.Count(source[:stray.Position()], "\n")

		return nil, fmt.Errorf("line %d: %.40s is not allowed; %s", line, stray, templateHint)
	}

	if strings.TrimSpace(execute(parsed, greeted{Person: Person{Name: "a", Email: "a"}, Date: "a"})) == "" {
		return nil, errors.New("says nothing to somebody with no title or unit; leave it empty for the built-in one")
	}

	return parsed, nil
}

func firstStrayNode(list *parse.ListNode) parse.Node {
	if list == nil {
		return nil
	}

	for _, node := range list.Nodes {
		switch node := node.(type) {
		case *parse.TextNode:
			if slip := nearPlaceholder.FindIndex(node.Text); slip != nil {
				return &parse.TextNode{Pos: node.Pos + parse.Pos(slip[0]), Text: node.Text[slip[0]:slip[1]]}
			}
		case *parse.ActionNode:
			if !slices.Contains(placeholders, node.Pipe.String()) {
				return node
			}
		case *parse.IfNode:
			if !slices.Contains(placeholders, node.Pipe.String()) {
				return node
			}

			if stray := cmp.Or(firstStrayNode(node.List), firstStrayNode(node.ElseList)); stray != nil {
				return stray
			}
		default:
			return node
		}
	}

	return nil
}

// greeted is what the placeholders stand for.
type greeted struct {
	Person

	Date string
}

func (g *greeting) render(person Person, date time.Time) *notificationv1.Mail {
	values := greeted{Person: person, Date: g.wording.date(date)}

	return layOut(letter{Language: g.wording.tag, Subject: execute(g.subject, values), Body: execute(g.body, values)})
}
