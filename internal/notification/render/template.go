package render

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"text/template"
	"text/template/parse"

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
		return nil, errors.New("is HTML or RTF, and a template is plain text or Markdown")
	}

	// The parser starts its errors with the template's name, and the number of the line.
	parsed, err := template.New("line").Parse(source)
	if err != nil {
		return nil, fmt.Errorf("%s; %s", strings.Replace(err.Error(), "template: line:", "line ", 1), templateHint)
	}

	if len(parsed.Templates()) > 1 {
		return nil, errors.New("defines another template; " + templateHint)
	}

	if forbidden := firstForbiddenNode(parsed.Root); forbidden != nil {
		line := 1 + strings.Count(source[:forbidden.Position()], "\n")

		return nil, fmt.Errorf("line %d: %.40s is not allowed; %s", line, forbidden, templateHint)
	}

	if strings.TrimSpace(execute(parsed, placeholderValues{Person: person.Person{Name: "a", Email: "a"}, Date: "a"})) == "" {
		return nil, errors.New("says nothing to somebody with no title or unit; leave it empty for the built-in one")
	}

	return parsed, nil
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
