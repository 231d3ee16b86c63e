package spreadsheet

import (
	"bufio"
	"bytes"
	"context"
	"encoding/xml"
	"errors"
	"io"

	"golang.org/x/net/html/charset"
)

// Within the limit on unpacked bytes, XML can still take encoding/xml or excelize many times its size in memory.
const (
	maxDepth      = 100
	maxTokenBytes = 1 << 20
	// maxItemBytes is for a cell or a shared string, with all that is inside it.
	maxItemBytes = 128 << 10
	// maxMetadataElements is for each part that has neither cells nor shared strings.
	maxMetadataElements = 500_000
)

// part is one XML file of a workbook, unpacked.
type part struct {
	name    string
	content []byte
}

// walk visits the tokens until visit fails. It fails too on XML that is malformed or past the limits.
func (p part) walk(ctx context.Context, visit func(xml.Token) error) error {
	limited := &io.LimitedReader{R: bytes.NewReader(p.content)}
	decoder := newDecoder(bufio.NewReader(limited))
	hasRoot := false

	for depth, itemDepth := 0, 0; ctx.Err() == nil; {
		// The limit starts again at each token, except inside an item.
		if itemDepth == 0 || depth < itemDepth {
			limited.N, itemDepth = maxTokenBytes, 0
		}

		token, err := decoder.Token()

		switch token := token.(type) {
		case xml.StartElement:
			if depth, hasRoot = depth+1, true; itemDepth == 0 && (token.Name.Local == "c" || token.Name.Local == "si") {
				limited.N, itemDepth = maxItemBytes, depth
			}
		case xml.EndElement:
			depth--
		}

		switch {
		case limited.N == 0 || depth > maxDepth:
			return newFileError(unpacksTooLarge)
		case errors.Is(err, io.EOF) && hasRoot:
			return nil
		case err != nil:
			return partError(invalidXML, p.name)
		}

		if err := visit(token); err != nil {
			return err
		}
	}

	return ctx.Err()
}

// checkMetadata fails unless the part is small enough to be decoded whole.
func checkMetadata(ctx context.Context, p part) error {
	elements := 0

	return p.walk(ctx, func(token xml.Token) error {
		if _, ok := token.(xml.StartElement); ok {
			elements++
		}

		return errorIf(elements > maxMetadataElements, unpacksTooLarge)
	})
}

// newDecoder reads the encodings that excelize reads.
func newDecoder(reader io.Reader) *xml.Decoder {
	decoder := xml.NewDecoder(reader)
	decoder.CharsetReader = charset.NewReaderLabel

	return decoder
}

func attribute(element xml.StartElement, name string) (value string, ok bool) {
	for _, candidate := range element.Attr {
		if candidate.Name.Local == name {
			value, ok = candidate.Value, true
		}
	}

	return value, ok
}
