package render

import (
	"fmt"
	"strings"

	"github.com/yuin/goldmark/ast"
)

func (d *document) childrenAsText(parent ast.Node, separator string) string {
	return joinChildren(parent, separator, d.asText)
}

// asText renders a node as somebody would have typed it in a plain mail, which has no images.
func (d *document) asText(node ast.Node) string {
	switch node := node.(type) {
	case *ast.Paragraph, *ast.TextBlock, *ast.Heading:
		return withoutBlankLines(d.childrenAsText(node, ""))
	case *ast.Blockquote:
		return indent("> ", "> ", d.childrenAsText(node, "\n\n"))
	case *ast.List:
		return d.listAsText(node)
	case *ast.ThematicBreak:
		return "----------"
	case *ast.FencedCodeBlock:
		return strings.TrimRight(string(node.Lines().Value(d.source)), "\n")
	case *ast.Text:
		if endsLine(node) {
			return d.words(node) + "\n"
		}

		return d.words(node)
	case *ast.Link, *ast.AutoLink:
		return linkAsText(strings.TrimSpace(d.label(node)), d.destination(node))
	case *ast.Image:
		return ""
	default:
		return d.childrenAsText(node, "")
	}
}

func (d *document) listAsText(node *ast.List) string {
	number := node.Start

	return joinChildren(node, "\n", func(item ast.Node) string {
		bullet := "- "
		if node.IsOrdered() {
			bullet = fmt.Sprintf("%d. ", number)
			number++
		}

		return indent(bullet, strings.Repeat(" ", len(bullet)), d.childrenAsText(item, "\n"))
	})
}

// linkAsText does not say an address twice.
func linkAsText(label, destination string) string {
	address, isMail := strings.CutPrefix(destination, "mailto:")
	if isMail && !strings.Contains(address, "?") {
		destination = address
	} else {
		address = asURL(destination)
	}

	_, withoutScheme, _ := strings.Cut(destination, "://")

	if label == "" || label == destination || label == strings.TrimSuffix(withoutScheme, "/") {
		return address
	}

	return label + " (" + address + ")"
}

// withoutBlankLines tidies what images leave behind.
func withoutBlankLines(paragraph string) string {
	var lines []string

	for line := range strings.Lines(paragraph) {
		if line = strings.TrimSpace(line); line != "" {
			lines = append(lines, line)
		}
	}

	return strings.Join(lines, "\n")
}

func indent(first, others, lines string) string {
	if lines == "" {
		return ""
	}

	return first + strings.ReplaceAll(lines, "\n", "\n"+others)
}
