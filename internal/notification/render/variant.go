package render

import (
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"text/template"
	"text/template/parse"
	"unicode/utf8"
)

// A mark holds a field's place while Markdown is parsed. Marks are Unicode's noncharacters, which Markdown takes for
// letters: one for each of placeholders in a text, and then one for each in a URL.
const (
	firstMark    = '\uFDD0'
	firstURLMark = firstMark + fieldCount
	endOfMarks   = firstURLMark + fieldCount
	// markPrefix is the first two bytes of every mark.
	markPrefix = "\xef\xb7"
)

const fieldCount = 5

// fields are the values of placeholders, in that order.
type fields [fieldCount]string

// presence says which fields are not empty.
type presence [fieldCount]bool

// variants has a Markdown body for each way in which its conditions can come out. So all of it is checked when it is
// saved, and nothing is parsed for a person.
type variants map[presence]*variant

// variant is a body with marks for the fields.
type variant struct {
	text, html string
	images     []Image
}

var blankLines = regexp.MustCompile(`\n{3,}`)

func parseVariants(body *template.Template, images []Image) (variants, error) {
	all, bySource := variants{}, map[string]*variant{}

	// There is always a date. The first variant has every field, so a mistake that is new in a later one is due to a gap.
	for gaps := range 1 << (fieldCount - 1) {
		var (
			present presence
			missing []string
		)

		for field := range present {
			if present[field] = gaps&(1<<field) == 0; !present[field] {
				missing = append(missing, strings.ToLower(placeholders[field][1:]))
			}
		}

		source := withMarks(body.Root, present)

		if bySource[source] == nil {
			parsed, err := parseMarkdown(source, images)
			if err != nil && missing != nil {
				return nil, fmt.Errorf("for somebody with no %s, %w", strings.Join(missing, " or "), err)
			} else if err != nil {
				return nil, err
			}

			bySource[source] = parsed
		}

		all[present] = bySource[source]
	}

	return all, nil
}

// withMarks executes a template that has passed parseTemplate. An empty field gets its mark too, or else
// **{{.Title}} {{.Name}}** would begin with a space, and not be bold.
func withMarks(list *parse.ListNode, present presence) string {
	if list == nil {
		return ""
	}

	var source strings.Builder

	for _, node := range list.Nodes {
		switch node := node.(type) {
		case *parse.TextNode:
			source.Write(node.Text)
		case *parse.ActionNode:
			source.WriteRune(firstMark + rune(slices.Index(placeholders, node.Pipe.String())))
		case *parse.IfNode:
			branch := node.ElseList
			if present[slices.Index(placeholders, node.Pipe.String())] {
				branch = node.List
			}

			source.WriteString(withMarks(branch, present))
		}
	}

	return source.String()
}

func (v variants) render(values placeholderValues) (text, html string, images []Image) {
	given := fields{values.Name, values.Email, values.Title, values.Unit, values.Date}

	var present presence

	for field, value := range given {
		present[field] = value != ""
	}

	body := v[present]

	// An empty field may have been all that a paragraph had.
	if text = given.fill(body.text, func(value string) string { return value }); strings.Contains(text, "\n\n\n") {
		text = blankLines.ReplaceAllString(text, "\n\n")
	}

	return strings.TrimSpace(text), given.fill(body.html, escapeHTML), body.images
}

func (v variants) images() (images []Image) {
	for _, body := range v {
		images = append(images, body.images...)
	}

	slices.SortFunc(images, func(a, b Image) int { return strings.Compare(a.Name, b.Name) })

	return slices.Compact(images)
}

// fill replaces the marks. What it puts in is not read again.
func (f fields) fill(marked string, escape func(string) string) string {
	var filled strings.Builder

	filled.Grow(len(marked))

	for {
		at := strings.Index(marked, markPrefix)
		if at < 0 {
			filled.WriteString(marked)

			return filled.String()
		}

		filled.WriteString(marked[:at])

		char, size := utf8.DecodeRuneInString(marked[at:])

		switch {
		case isMark(char) && f[char-firstMark] == "":
			// Of the spaces around an empty field, one is enough.
			if before := filled.String(); strings.HasPrefix(marked[at+size:], " ") && before != strings.TrimRight(before, " \n") {
				size++
			}
		case isMark(char):
			filled.WriteString(escape(f[char-firstMark]))
		case char >= firstURLMark && char < endOfMarks:
			filled.WriteString(escapeInURL(f[char-firstURLMark]))
		default:
			filled.WriteString(marked[at : at+size])
		}

		marked = marked[at+size:]
	}
}

func isMark(char rune) bool {
	return char >= firstMark && char < firstURLMark
}

// escapeInURL leaves an @, for the sake of mailto:. It could do harm only in a host, where no field may stand.
func escapeInURL(value string) string {
	return strings.ReplaceAll(strings.ReplaceAll(url.QueryEscape(value), "+", "%20"), "%40", "@")
}

// quote gives an error the start of some marked text, as its author wrote it.
func quote(marked string) string {
	var written fields

	for field, placeholder := range placeholders {
		written[field] = "{{" + placeholder + "}}"
	}

	line, _, _ := strings.Cut(strings.TrimSpace(marked), "\n")

	return fmt.Sprintf("“%.60s”", written.fill(line, func(value string) string { return value }))
}
