package main

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"strconv"
	"strings"
	"text/tabwriter"
	"unicode"
	"unicode/utf16"

	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"

	"github.com/dakik-dev/dakik/internal/list"
)

// printer keeps results on standard output and remarks on standard error, and lets no text through unescaped.
type printer struct {
	console

	json bool
}

// table is rows of cells. An empty row starts a table with columns of its own.
type table [][]string

// show prints the response for a script, or the table for a person.
func (p printer) show(response proto.Message, rows table) error {
	if p.json {
		return p.showJSON(response, "  ")
	}

	var text bytes.Buffer

	columns := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		fmt.Fprintln(columns, strings.Join(list.Map(row, printable), "\t"))
	}

	if err := columns.Flush(); err != nil {
		return err
	}

	for line := range strings.Lines(text.String()) {
		if _, err := fmt.Fprintln(p.out, strings.TrimRight(line, " \n")); err != nil {
			return err
		}
	}

	return nil
}

// showList is show for rows under a heading, whose cells are separated by commas.
func (p printer) showList(response proto.Message, plural, heading string, rows table) error {
	if len(rows) == 0 {
		p.note("No %s.", plural)

		return p.show(response, nil)
	}

	err := p.show(response, append(table{strings.Split(heading, ",")}, rows...))

	// Said last, where a long table cannot push it off the screen.
	if paged, ok := response.(page); ok && paged.GetNextPageToken() != "" {
		p.note("There are more %s; raise --limit, or give --limit 0 for all.", plural)
	}

	return err
}

// showText prints a document, with its line breaks and tabs.
func (p printer) showText(text string) error {
	_, err := io.WriteString(p.out, escape(strings.ReplaceAll(text, "\r\n", "\n"), func(letter rune) string {
		return cmp.Or(when(letter == '\n' || letter == '\t', string(letter)), printable(string(letter)))
	}))

	return err
}

// showJSON prints on one line if indent is empty. Empty lists and false are spelled out, for jq's sake.
func (p printer) showJSON(message proto.Message, indent string) error {
	encoded, err := protojson.MarshalOptions{UseProtoNames: true, EmitDefaultValues: true}.Marshal(message)
	if err != nil {
		return err
	}

	// protojson varies its spacing on purpose, so the spacing is done again.
	var text bytes.Buffer

	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", indent)

	if err := encoder.Encode(json.RawMessage(encoded)); err != nil {
		return err
	}

	// JSON escapes only the controls below U+0020, and terminals obey others too.
	_, err = io.WriteString(p.out, escape(text.String(), func(letter rune) string {
		if letter == '\n' {
			return "\n"
		}

		return strings.Join(list.Map(utf16.AppendRune(nil, letter), func(unit uint16) string { return fmt.Sprintf(`\u%04x`, unit) }), "")
	}))

	return err
}

func (p printer) note(format string, args ...any) {
	fmt.Fprintln(p.err, printable(fmt.Sprintf(format, args...)))
}

func (p printer) noteDryRun(dryRun bool) {
	if dryRun {
		p.note("Dry run: the request is valid, and nothing was changed.")
	}
}

// details lays out pairs of a label and a value, and leaves out those whose value is empty.
func details(pairs table) (rows table) {
	for _, pair := range pairs {
		if pair[1] != "" {
			rows = append(rows, []string{pair[0] + ":", pair[1]})
		}
	}

	return rows
}

// printable spells out whatever a terminal would obey rather than show, as in \n or \x1b.
func printable(text string) string {
	return escape(text, func(letter rune) string { return strings.Trim(strconv.QuoteRuneToASCII(letter), "'") })
}

func escape(text string, spell func(rune) string) string {
	var escaped strings.Builder

	for _, letter := range text {
		// The joiners are part of ordinary Persian words, and of emoji.
		if unicode.IsGraphic(letter) || unicode.Is(unicode.Join_Control, letter) {
			escaped.WriteRune(letter)
		} else {
			escaped.WriteString(spell(letter))
		}
	}

	return escaped.String()
}

// cell keeps an empty value from looking like a shifted column.
func cell(text string) string {
	return cmp.Or(text, "-")
}
