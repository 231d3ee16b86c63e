package spreadsheet

import (
	"archive/zip"
	"bufio"
	"context"
	"encoding/xml"
	"errors"
	"io"
	"path"
	"strings"
)

// These bound what excelize builds in memory, and the steps in which its time grows with the square of a count.
const (
	maxDepth        = 100
	maxTokenBytes   = 1 << 20
	maxItemBytes    = 128 << 10
	maxElements     = 15 * MaxRows
	maxSettings     = 500_000
	maxSheets       = 1000
	maxWorkbookText = 2 * MaxBytes
)

// survey is the one pass over a workbook's XML before excelize gets it. Excelize's row iterator takes broken XML for the
// end of a sheet, and does not say what is a number; its other methods build a whole sheet in memory.
type survey struct {
	// targets has the part for the id of each link to a worksheet, and outlines what is in that part.
	targets  map[string]string
	outlines map[string]*outline
	// stringBytes has the length of each shared string. textBytes counts one as often as it is used.
	stringBytes []int32
	textBytes   int

	sheets, links, settings, elements int
}

func (s *survey) read(ctx context.Context, part *zip.File) error {
	switch name := strings.ToLower(part.Name); {
	case strings.HasPrefix(name, "xl/worksheets/"):
		s.outlines[part.Name] = &outline{survey: s, merges: map[int32][]merge{}}

		return walk(ctx, part, s.outlines[part.Name].take)
	case name == "xl/sharedstrings.xml":
		s.stringBytes = nil

		return walk(ctx, part, s.takeString)
	default:
		return walk(ctx, part, s.takeSetting)
	}
}

func (s *survey) takeString(token xml.Token) error {
	switch token := token.(type) {
	case xml.StartElement:
		if s.elements++; token.Name.Local == "si" {
			s.stringBytes = append(s.stringBytes, 0)
		}
	case xml.CharData:
		if count := len(s.stringBytes); count > 0 {
			s.stringBytes[count-1] += int32(len(token))
		}
	}

	return refuseIf(s.elements > maxElements, unpacksTooLarge)
}

func (s *survey) takeSetting(token xml.Token) error {
	element, ok := token.(xml.StartElement)
	if !ok {
		return nil
	}

	switch s.settings++; element.Name.Local {
	case "sheet":
		s.sheets++
	case "Relationship":
		s.links++

		switch kind, target := path.Base(attribute(element, "Type")), attribute(element, "Target"); {
		case kind == "worksheet" && path.IsAbs(target):
			s.targets[attribute(element, "Id")] = target[1:]
		case kind == "worksheet":
			s.targets[attribute(element, "Id")] = path.Join("xl", target)
		case kind == "officeDocument" && !strings.Contains(strings.ToLower(target), "xl/workbook"):
			// Any other part has been held to wider limits than these.
			return cannotRead(damaged)
		}
	}

	return refuseIf(s.settings > maxSettings || s.sheets > maxSheets || s.links > 2*maxSheets, unpacksTooLarge)
}

// walk visits the tokens of a part, until visit fails. Reaching its end proves its checksum.
func walk(ctx context.Context, part *zip.File, visit func(xml.Token) error) error {
	unpacked, err := part.Open()
	if err != nil {
		return cannotRead(damaged)
	}
	defer unpacked.Close()

	// The allowance is renewed for each token, but a cell or a shared string has one for all of its own.
	allowance := &io.LimitedReader{R: unpacked}
	decoder := xml.NewDecoder(bufio.NewReader(allowance))

	for depth, itemDepth := 0, 0; ctx.Err() == nil; {
		if itemDepth == 0 || depth < itemDepth {
			allowance.N, itemDepth = maxTokenBytes, 0
		}

		token, err := decoder.Token()

		switch token := token.(type) {
		case xml.StartElement:
			if depth++; itemDepth == 0 && (token.Name.Local == "c" || token.Name.Local == "si") {
				allowance.N, itemDepth = maxItemBytes, depth
			}
		case xml.EndElement:
			depth--
		}

		switch {
		case allowance.N == 0 || depth > maxDepth:
			return cannotRead(unpacksTooLarge)
		case err != nil:
			return refuseIf(!errors.Is(err, io.EOF), damaged)
		}

		if err := visit(token); err != nil {
			return err
		}
	}

	return ctx.Err()
}

func attribute(element xml.StartElement, name string) (value string) {
	for _, candidate := range element.Attr {
		if candidate.Name.Local == name {
			value = candidate.Value
		}
	}

	return value
}
