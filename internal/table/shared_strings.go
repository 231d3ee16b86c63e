package table

import (
	"context"
	"encoding/xml"
	"regexp"
	"strconv"
	"strings"
)

// maxWorkbookText bounds the shared strings, and apart from them the text of a sheet, in which one may be used often.
const (
	maxWorkbookText  = 2 * MaxBytes
	maxSharedStrings = 20 * MaxRows
)

// sharedStrings are the texts that cells refer to by number, end to end.
type sharedStrings struct {
	text string
	ends []int32
}

func (s *sharedStrings) read(ctx context.Context, from *archive, part string) error {
	var item richText

	err := from.walk(ctx, part, maxUnpacked/2, func(token xml.Token) error {
		item.take(token)

		if end, ok := token.(xml.EndElement); ok && end.Name.Local == "si" {
			s.ends = append(s.ends, int32(item.Len()))
		}

		if item.Len() > maxWorkbookText || len(s.ends) > maxSharedStrings {
			return cannotRead(unpacksTooLarge)
		}

		return nil
	})
	s.text = item.String()

	return err
}

func (s *sharedStrings) at(reference string) (string, bool) {
	switch index, err := strconv.Atoi(reference); {
	case err != nil || index < 0 || index >= len(s.ends):
		return "", false
	case index == 0:
		return s.text[:s.ends[0]], true
	default:
		return s.text[s.ends[index-1]:s.ends[index]], true
	}
}

// richText gathers the runs of a string, without their pronunciation guides.
type richText struct {
	strings.Builder

	inText, inGuide bool
}

func (r *richText) take(token xml.Token) {
	switch token := token.(type) {
	case xml.StartElement:
		r.inText, r.inGuide = token.Name.Local == "t", r.inGuide || token.Name.Local == "rPh"
	case xml.EndElement:
		r.inText, r.inGuide = false, r.inGuide && token.Name.Local != "rPh"
	case xml.CharData:
		if r.inText && !r.inGuide {
			r.Write(token)
		}
	}
}

var escapedLetter = regexp.MustCompile(`_x[[:xdigit:]]{4}_`)

// unescape undoes the way in which a workbook spells what XML cannot hold. U+0000, which PostgreSQL cannot hold either,
// stays spelled.
func unescape(text string) string {
	if !strings.Contains(text, "_x") {
		return text
	}

	return escapedLetter.ReplaceAllStringFunc(text, func(escaped string) string {
		if code, _ := strconv.ParseUint(escaped[2:6], 16, 16); code != 0 {
			return string(rune(code))
		}

		return escaped
	})
}
