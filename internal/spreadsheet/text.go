package spreadsheet

import (
	"bytes"
	"cmp"
	"context"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	apiv1 "github.com/dakik-dev/dakik/gen/dakik/api/v1"
)

// allSeparators is in the order in which a tie is broken.
const allSeparators = "\t;,|"

// separatorLine tells Excel the separator. Excel does not count it as a row.
var separatorLine = regexp.MustCompile(`^"?(?i:sep)=([\t;,|])"?[\t;,| ]*(?:\r\n|\r|\n)`)

func (t *Table) findInText(ctx context.Context, upload *apiv1.Upload) (*layout, error) {
	name := cmp.Or(trim(upload.GetEncoding()), "utf-8")

	text, err := decode(upload.GetContent(), name)
	if err != nil {
		return nil, err
	}

	if err := checkTextFormat(text); err != nil {
		return nil, err
	}

	if strings.Trim(text, " \r\n"+allSeparators) == "" {
		return nil, newFileError(noRows)
	}

	separators := allSeparators
	if line := separatorLine.FindStringSubmatch(text); line != nil {
		text, separators = text[len(line[0]):], line[1]
	}

	best, err := t.form.locateWithBestSeparator(ctx, text, separators, upload.GetColumns())
	if err != nil {
		return nil, err
	}

	if strings.ContainsRune(text, utf8.RuneError) || strings.ContainsRune(text, 0) {
		return best, t.checkEncoding(ctx, best.source, name)
	}

	return best, nil
}

// locateWithBestSeparator picks the separator under which the header makes the most sense. What fails under another, as a long
// list in one cell does under the comma, counts only if none fits.
func (f Form) locateWithBestSeparator(ctx context.Context, text, separators string, mapping map[string]string) (best *layout, firstErr error) {
	for _, separator := range []byte(separators) {
		found, err := f.locate(ctx, source{scan: delimited{text, separator}.scan}, mapping)

		if firstErr = cmp.Or(firstErr, err); err == nil && (best == nil || compareLayouts(found, best) > 0) {
			best = found
		}
	}

	if best != nil && len(best.faults) == 0 {
		return best, ctx.Err()
	}

	return best, firstErr
}

// decode leaves bytes that are not text invalid, or as U+FFFD, so that their rows can be named.
func decode(content []byte, name string) (string, error) {
	named, err := htmlindex.Get(name)
	if err != nil || named == encoding.Replacement {
		return "", newFileError(unknownEncoding, "encoding", name)
	}

	if named == unicode.UTF8 {
		named = encoding.Nop
	}

	decoded, _, err := transform.Bytes(unicode.BOMOverride(named.NewDecoder()), content)

	// A one-byte encoding takes any bytes, and would quietly make Ã¶ of the ö in a UTF-8 file.
	if err != nil || utf8.Valid(content) && !bytes.HasSuffix(content, decoded) && !bytes.Contains(content, []byte{0}) {
		return "", newFileError(wrongEncoding, "encoding", name)
	}

	return strings.TrimSuffix(string(decoded), "\x1A"), nil
}

// checkEncoding lets U+FFFD through only where an export put it.
func (t *Table) checkEncoding(ctx context.Context, from source, encodingName string) error {
	badRows := 0

	err := from.scan(ctx, func(row record) error {
		at := slices.IndexFunc(row.cells, func(found cell) bool {
			return !utf8.ValidString(found.text) || strings.ContainsRune(found.text, 0) ||
				found.kind != kindEscaped && strings.ContainsRune(found.text, utf8.RuneError)
		})
		if at < 0 {
			return nil
		}

		if badRows++; badRows > MaxRows+maxHeaderRows {
			return limitError(tooManyRows, MaxRows, 0)
		}

		t.faults.add(row.number, "", row.cells[at].text, Fault{Cause: wrongEncoding, Arguments: []string{"encoding", encodingName}})

		return nil
	})

	return cmp.Or(err, t.Err())
}
