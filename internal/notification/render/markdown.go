package render

import (
	"errors"
	"fmt"
	"html"
	"regexp"
	"slices"
	"strings"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	goldmarkhtml "github.com/yuin/goldmark/renderer/html"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"

	apiv1 "github.com/dakik-dev/dakik/gen/dakik/api/v1"
)

// These keep a body quick to check.
const (
	maxDepth = 16
	// maxOpeners is of *, _ and [, since the parser may compare each with all the others.
	maxOpeners = 1000
	// maxLinkBytes is of all the links, since one that is defined once can be used many times.
	maxLinkBytes = 40_000
)

// markdownParser reads CommonMark, but for two rules that would surprise somebody who types a letter.
var markdownParser = parser.NewParser(
	parser.WithBlockParsers(
		util.Prioritized(underlinedHeadingParser{parser.NewSetextHeadingParser()}, 100),
		util.Prioritized(parser.NewThematicBreakParser(), 200),
		util.Prioritized(parser.NewListParser(), 300),
		util.Prioritized(parser.NewListItemParser(), 400),
		util.Prioritized(parser.NewATXHeadingParser(), 600),
		util.Prioritized(parser.NewFencedCodeBlockParser(), 700),
		util.Prioritized(parser.NewBlockquoteParser(), 800),
		util.Prioritized(parser.NewHTMLBlockParser(), 900),
		util.Prioritized(indentedParagraphParser{parser.NewParagraphParser()}, 1000),
	),
	parser.WithInlineParsers(parser.DefaultInlineParsers()...),
	parser.WithParagraphTransformers(parser.DefaultParagraphTransformers()...),
)

// underlinedHeadingParser takes only ===, since the dashes above a signature make no heading of the line before them.
type underlinedHeadingParser struct{ parser.BlockParser }

func (underlinedHeadingParser) Trigger() []byte { return []byte{'='} }

// indentedParagraphParser takes what CommonMark would show as code.
type indentedParagraphParser struct{ parser.BlockParser }

func (indentedParagraphParser) CanAcceptIndentedLine() bool { return true }

// brokenMarkup is what is left in the text by bold, a link or an image that is not written quite right.
var brokenMarkup = regexp.MustCompile(`(?:^|[^\\])(\*\*|\]\()`)

// document is one variant's Markdown.
type document struct {
	source   []byte
	uploaded []Image

	// check adds these up.
	shown                 []Image
	shownBytes, linkBytes int
}

// parseMarkdown refuses what cannot go in a mail, and renders the rest.
func parseMarkdown(source string, uploaded []Image) (*variant, error) {
	if strings.Count(source, "*")+strings.Count(source, "_")+strings.Count(source, "[") > maxOpeners {
		return nil, fmt.Errorf("has more than %d of the characters *, _ and [; use fewer", maxOpeners)
	}

	// Notepad starts a file with a byte order mark, after which a heading would be none.
	d := &document{source: []byte(unifyLineEnds(strings.TrimPrefix(source, "\uFEFF"))), uploaded: uploaded}
	root := markdownParser.Parse(text.NewReader(d.source))

	if err := d.checkTree(root, 0); err != nil {
		return nil, err
	}

	if d.shownBytes > maxShownBytes {
		return nil, templateError("shows %d KiB of images, and a greeting may show at most %d KiB; use fewer or smaller ones",
			kibibytes(d.shownBytes), kibibytes(maxShownBytes)).
			Because(apiv1.ErrorCause_ERROR_CAUSE_IMAGES_TOO_LARGE, "size", kibibytes(d.shownBytes), "limit", kibibytes(maxShownBytes))
	}

	return &variant{text: d.childrenAsText(root, "\n\n"), html: d.childrenAsHTML(root), images: d.shown}, nil
}

func (d *document) checkTree(node ast.Node, depth int) error {
	if depth > maxDepth {
		return errors.New("has too many lists, quotations or emphases inside each other")
	}

	err := d.check(node)

	for child := node.FirstChild(); child != nil && err == nil; child = child.NextSibling() {
		err = d.checkTree(child, depth+1)
	}

	return err
}

func (d *document) check(node ast.Node) error {
	switch node := node.(type) {
	case *ast.HTMLBlock:
		return htmlError(node.Lines().Value(d.source))
	case *ast.RawHTML:
		return htmlError(node.Segments.Value(d.source))
	case *ast.Link, *ast.AutoLink:
		destination := d.destination(node)
		if d.linkBytes += len(destination); d.linkBytes > maxLinkBytes {
			return errors.New("repeats long links too often; use fewer or shorter ones")
		}

		return checkLink(destination)
	case *ast.Image:
		image, _, err := d.image(node)
		if d.shownBytes += image.Size; !slices.Contains(d.shown, image) {
			d.shown = append(d.shown, image)
		}

		return err
	case *ast.CodeSpan:
		return nil
	default:
		return d.checkLeftovers(node)
	}
}

func htmlError(html []byte) error {
	quoted := quote(string(html))

	return templateError(`%s is HTML, which a greeting cannot have; use Markdown, or write \< for a < in the text`, quoted).
		Because(apiv1.ErrorCause_ERROR_CAUSE_HTML_IN_MARKDOWN, "text", quoted)
}

// checkLeftovers looks for markup among a node's text, where it would reach every colleague as it stands.
func (d *document) checkLeftovers(parent ast.Node) error {
	var written []byte

	for child := parent.FirstChild(); child != nil; child = child.NextSibling() {
		if words, isText := child.(*ast.Text); !isText {
			written = append(written, "…"...)
		} else if written = append(written, words.Value(d.source)...); endsLine(words) {
			written = append(written, '\n')
		}
	}

	for line := range strings.Lines(string(written)) {
		switch match := brokenMarkup.FindStringSubmatch(line); {
		case match == nil:
		case match[1] == "**":
			return templateError(`%s has a ** that makes nothing bold; write **bold** with no space inside the stars, or \* for a star`, quote(line)).
				Because(apiv1.ErrorCause_ERROR_CAUSE_BROKEN_BOLD, "text", quote(line))
		default:
			return templateError("%s is not a whole link or image; write [text](https://example.org) or ![text](logo), with no space in the parentheses",
				quote(line)).
				Because(apiv1.ErrorCause_ERROR_CAUSE_BROKEN_LINK)
		}
	}

	return nil
}

// words returns what a text says, without its backslashes and entities.
func (d *document) words(node *ast.Text) string {
	if node.IsRaw() {
		return strings.ReplaceAll(string(node.Value(d.source)), "\n", " ")
	}

	return unescape(node.Value(d.source))
}

// label returns a node's words on one line, without any markup.
func (d *document) label(node ast.Node) string {
	switch node := node.(type) {
	case *ast.Text:
		if endsLine(node) {
			return d.words(node) + " "
		}

		return d.words(node)
	case *ast.AutoLink:
		return string(node.Label(d.source))
	default:
		return joinChildren(node, "", d.label)
	}
}

// endsLine takes every newline for a line break, as a signature needs.
func endsLine(node *ast.Text) bool {
	return node.SoftLineBreak() || node.HardLineBreak()
}

// unescape goes by way of HTML, since only goldmark's writer resolves backslashes and entities in one pass.
func unescape(written []byte) string {
	var escaped bufferedBuilder

	goldmarkhtml.DefaultWriter.Write(&escaped, written)

	return html.UnescapeString(escaped.String())
}

// bufferedBuilder is a util.BufWriter.
type bufferedBuilder struct{ strings.Builder }

func (*bufferedBuilder) Available() int { return 0 }
func (*bufferedBuilder) Buffered() int  { return 0 }
func (*bufferedBuilder) Flush() error   { return nil }

// joinChildren leaves out the children that render as nothing.
func joinChildren(parent ast.Node, separator string, render func(ast.Node) string) string {
	var parts []string

	for child := parent.FirstChild(); child != nil; child = child.NextSibling() {
		if part := render(child); part != "" {
			parts = append(parts, part)
		}
	}

	return strings.Join(parts, separator)
}
