package render

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"text/template"
	"text/template/parse"

	apiv1 "github.com/dakik-dev/dakik/gen/dakik/api/v1"
	"github.com/dakik-dev/dakik/internal/api/apierror"
	"github.com/dakik-dev/dakik/internal/notification/person"
)

const templateHint = "a template may hold {{.Name}}, {{.Email}}, {{.Title}}, {{.Unit}}, {{.Date}} and {{if .Title}}…{{else}}…{{end}}"

var placeholders = []string{".Name", ".Email", ".Title", ".Unit", ".Date"}

// Mistakes that would parse as text, and reach every colleague as they stand.
var (
	mistypedPlaceholder = regexp.MustCompile(`(?i)\{ *\.?(name|email|title|unit|date) *\}`)
	markupPrefix        = regexp.MustCompile(`(?i)^\s*(<!doctype|<html|\{\\rtf)`)
)

// parseTemplate allows only placeholders and conditions on them. So a template that has been saved can neither fail
// for some person nor loop.
func parseTemplate(source string) (*template.Template, error) {
	if markupPrefix.MatchString(source) {
		return nil, templateError("is HTML or RTF, and a template is plain text or Markdown").
			Because(apiv1.ErrorCause_ERROR_CAUSE_TEMPLATE_IS_MARKUP)
	}

	// The parser starts its errors with the template's name, and the number of the line.
	parsed, err := template.New("line").Parse(source)
	if err != nil {
		return nil, templateError("%s; %s", strings.Replace(err.Error(), "template: line:", "line ", 1), templateHint).
			Because(apiv1.ErrorCause_ERROR_CAUSE_TEMPLATE_SYNTAX)
	}

	if len(parsed.Templates()) > 1 {
		return nil, templateError("defines another template; %s", templateHint).Because(apiv1.ErrorCause_ERROR_CAUSE_TEMPLATE_SYNTAX)
	}

	if forbidden := firstForbiddenNode(parsed.Root); forbidden != nil {
		return nil, placeholderError(source, int(forbidden.Position()), forbidden.String())
	}

	if strings.TrimSpace(execute(parsed, placeholderValues{Person: person.Person{Name: "a", Email: "a"}, Date: "a"})) == "" {
		return nil, templateError("says nothing to somebody with no title or unit; leave it empty for the built-in one").
			Because(apiv1.ErrorCause_ERROR_CAUSE_TEMPLATE_SAYS_NOTHING)
	}

	return parsed, nil
}

func templateError(format string, args ...any) *apierror.Error {
	return apierror.New(apiv1.ErrorReason_ERROR_REASON_INVALID_TEMPLATE, format, args...)
}

func placeholderError(source string, at int, text string) *apierror.Error {
	line, text := 1+strings.Count(source[:at], "\n"), fmt.Sprintf("%.40s", text)

	return templateError("line %d: %s is not allowed; %s", line, text, templateHint).
		Because(apiv1.ErrorCause_ERROR_CAUSE_UNKNOWN_PLACEHOLDER, "line", line, "text", text)
}

func firstForbiddenNode(list *parse.ListNode) parse.Node {
	if list == nil {
		return nil
	}

	for _, node := range list.Nodes {
		switch node := node.(type) {
		case *parse.TextNode:
			if match := mistypedPlaceholder.FindIndex(node.Text); match != nil {
				return &parse.TextNode{Pos: node.Pos + parse.Pos(match[0]), Text: node.Text[match[0]:match[1]]}
			}
		case *parse.ActionNode:
			if !slices.Contains(placeholders, node.Pipe.String()) {
				return node
			}
		case *parse.IfNode:
			if !slices.Contains(placeholders, node.Pipe.String()) {
				return node
			}

			if forbidden := cmp.Or(firstForbiddenNode(node.List), firstForbiddenNode(node.ElseList)); forbidden != nil {
				return forbidden
			}
		default:
			return node
		}
	}

	return nil
}
