package table

import (
	"archive/zip"
	"bufio"
	"bytes"
	"context"
	"encoding/xml"
	"errors"
	"io"
	"strings"
)

// A workbook may unpack to maxGrowth times its size, but to no more than maxUnpacked. Excel's own grow about tenfold.
const (
	maxGrowth     = 100
	alwaysAllowed = 8 << 20
	maxUnpacked   = 256 << 20
	maxParts      = 10_000
	maxTokenBytes = 1 << 20
)

// archive is the zip file of a workbook. Its parts are streamed, and never held whole or written to disk.
type archive struct {
	parts map[string]*zip.File
	// allowance is how many more bytes may be unpacked.
	allowance int64
}

// openArchive goes by the sizes that the archive states, to which archive/zip holds each part.
func openArchive(content []byte) (*archive, error) {
	// The directory alone could take many times the file's size in memory.
	if bytes.Count(content, []byte("PK\x01\x02")) > maxParts {
		return nil, cannotRead(unpacksTooLarge)
	}

	directory, err := zip.NewReader(bytes.NewReader(content), int64(len(content)))
	if err != nil {
		return nil, cannotRead(damaged)
	}

	left := uint64(min(max(maxGrowth*int64(len(content)), alwaysAllowed), maxUnpacked))

	// A sheet's first rows are read twice.
	opened := &archive{parts: map[string]*zip.File{}, allowance: 2 * int64(left)}

	for _, part := range directory.File {
		if part.UncompressedSize64 > left {
			return nil, cannotRead(unpacksTooLarge)
		}

		left -= part.UncompressedSize64
		opened.parts[partKey(part.Name)] = part
	}

	return opened, nil
}

func partKey(name string) string {
	return strings.ToLower(strings.TrimPrefix(strings.ReplaceAll(name, `\`, "/"), "/"))
}

func (a *archive) has(name string) bool {
	return a.parts[partKey(name)] != nil
}

// walk visits the XML tokens of a part of at most limit bytes, until visit fails. Reaching its end proves its checksum.
func (a *archive) walk(ctx context.Context, name string, limit uint64, visit func(xml.Token) error) error {
	part := a.parts[partKey(name)]
	if part == nil {
		return cannotRead(damaged)
	}

	if part.UncompressedSize64 > limit {
		return cannotRead(unpacksTooLarge)
	}

	unpacked, err := part.Open()
	if err != nil {
		return cannotRead(damaged)
	}
	defer unpacked.Close()

	metered := &meter{ctx: ctx, from: unpacked, allowance: &a.allowance}
	decoder := xml.NewDecoder(bufio.NewReader(metered))

	// Unlike Token, RawToken keeps no stack for deep nesting to fill.
	for depth := 0; ; metered.sinceToken = 0 {
		token, err := decoder.RawToken()

		switch token.(type) {
		case xml.StartElement:
			depth++
		case xml.EndElement:
			depth--
		}

		switch {
		case metered.refusal != nil:
			return metered.refusal
		case errors.Is(err, io.EOF) && depth == 0:
			return nil
		case err != nil:
			return cannotRead(damaged)
		}

		if err := visit(token); err != nil {
			return err
		}
	}
}

// walkElements is walk for the small parts, whose attributes say all.
func (a *archive) walkElements(ctx context.Context, name string, visit func(xml.StartElement)) error {
	return a.walk(ctx, name, 2*alwaysAllowed, func(token xml.Token) error {
		if element, ok := token.(xml.StartElement); ok {
			visit(element)
		}

		return nil
	})
}

func attribute(element xml.StartElement, name string) string {
	for _, candidate := range element.Attr {
		if candidate.Name.Local == name && candidate.Name.Space != "xmlns" {
			return candidate.Value
		}
	}

	return ""
}

// meter stops a part at the archive's allowance, and a token before the decoder has gathered much of it.
type meter struct {
	ctx        context.Context
	from       io.Reader
	allowance  *int64
	sinceToken int
	refusal    error
}

func (m *meter) Read(into []byte) (int, error) {
	if m.refusal = m.ctx.Err(); *m.allowance < 0 || m.sinceToken > maxTokenBytes {
		m.refusal = cannotRead(unpacksTooLarge)
	}

	if m.refusal != nil {
		return 0, m.refusal
	}

	count, err := m.from.Read(into)
	m.sinceToken += count
	*m.allowance -= int64(count)

	return count, err
}
