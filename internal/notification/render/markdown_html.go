package render

import (
	"fmt"

	"github.com/yuin/goldmark/ast"
)

// Each block has a margin beneath it and none above, since Outlook adds up margins that a browser would merge.
const (
	blockStyle = "margin: 0 0 16px"
	listStyle  = "margin: 0 0 16px 24px; padding: 0"
	quoteStyle = "margin: 0; padding: 0 0 0 16px; border-left: 3px solid #ced4da; color: #495057"
	ruleStyle  = "margin: 0 0 16px; border: 0; border-top: 1px solid #dee2e6"
	codeStyle  = "font-family: Consolas, Menlo, monospace; font-size: 14px"
	linkStyle  = "color: #1864ab"
	imageStyle = "max-width: 100%; height: auto; border: 0; vertical-align: middle"
)

// headingSizes are in pixels, by level.
var headingSizes = [...]int{1: 26, 2: 21, 3: 18, 4: 16, 5: 16, 6: 16}

func (d *document) childrenAsHTML(parent ast.Node) string {
	return joinChildren(parent, "", d.asHTML)
}

// asHTML renders a node that parseMarkdown has checked.
func (d *document) asHTML(node ast.Node) string {
	inside := d.childrenAsHTML(node)

	switch node := node.(type) {
	case *ast.Paragraph:
		return block("p", blockStyle, inside)
	case *ast.Heading:
		return block(fmt.Sprint("h", node.Level), fmt.Sprintf("%s; font-size: %dpx; line-height: 1.3", blockStyle, headingSizes[node.Level]), inside)
	case *ast.Blockquote:
		return block("blockquote", quoteStyle, inside)
	case *ast.List:
		return listAsHTML(node, inside)
	case *ast.ListItem:
		return "<li>" + inside + "</li>\n"
	case *ast.ThematicBreak:
		return `<hr style="` + ruleStyle + "\">\n"
	case *ast.FencedCodeBlock:
		return block("pre", blockStyle+"; white-space: pre-wrap; "+codeStyle, escapeHTML(string(node.Lines().Value(d.source))))
	case *ast.Text:
		if endsLine(node) {
			return escapeHTML(d.words(node)) + "<br>\n"
		}

		return escapeHTML(d.words(node))
	case *ast.Emphasis:
		if node.Level == 1 {
			return "<em>" + inside + "</em>"
		}

		return "<strong>" + inside + "</strong>"
	case *ast.CodeSpan:
		return `<code style="` + codeStyle + `">` + inside + "</code>"
	case *ast.Link:
		return `<a href="` + escapeHTML(asURL(d.destination(node))) + `" style="` + linkStyle + `">` + inside + "</a>"
	case *ast.AutoLink:
		return anchor(asURL(d.destination(node)), linkStyle, d.label(node))
	case *ast.Image:
		// Outlook goes by the attribute alone. With no height, a photo that its camera marked as turned keeps its shape.
		image, width, _ := d.image(node)

		return fmt.Sprintf(`<img src="cid:%s" alt="%s" width="%d" style="%s">`, image.contentID(), escapeHTML(d.label(node)), width, imageStyle)
	default:
		return inside
	}
}

func listAsHTML(node *ast.List, items string) string {
	style := listStyle
	if node.Parent().Kind() == ast.KindListItem {
		style += "; margin-bottom: 0"
	}

	if node.IsOrdered() {
		return fmt.Sprintf("<ol start=\"%d\" style=\"%s\">%s</ol>\n", node.Start, style, items)
	}

	return block("ul", style, items)
}

func block(tag, style, inside string) string {
	return "<" + tag + ` style="` + style + `">` + inside + "</" + tag + ">\n"
}
