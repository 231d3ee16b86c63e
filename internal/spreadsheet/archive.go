package spreadsheet

import (
	"archive/zip"
	"bufio"
	"bytes"
	"errors"
	"path"
	"regexp"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// A workbook may unpack to maxGrowth times its size, but to no more than maxUnpacked. Excel's own grow about tenfold.
const (
	maxGrowth     = 100
	alwaysAllowed = 8 << 20
	maxUnpacked   = 256 << 20
	maxParts      = 10_000
)

// utf16Declaration is untrue once a part is in UTF-8, and would have it decoded a second time.
var utf16Declaration = regexp.MustCompile(`^<\?xml[^>]*(?i:utf-16)[^>]*>`)

// archive is the zip file of a workbook.
type archive struct {
	// files are by their partKey.
	files map[string]*zip.File
	// remaining is how many more bytes may be unpacked.
	remaining uint64
}

func newArchive(content []byte) (*archive, error) {
	// The directory alone could take many times the file's size in memory.
	if bytes.Count(content, []byte("PK\x01\x02")) > maxParts {
		return nil, newFileError(unpacksTooLarge)
	}

	directory, err := zip.NewReader(bytes.NewReader(content), int64(len(content)))
	if err != nil {
		return nil, newFileError(damaged)
	}

	files := map[string]*zip.File{}
	for _, file := range directory.File {
		files[partKey(file.Name)] = file
	}

	return &archive{files: files, remaining: uint64(min(max(maxGrowth*len(content), alwaysAllowed), maxUnpacked))}, nil
}

// partKey is the same for all the ways in which programs write the name of one part.
func partKey(name string) string {
	return strings.ToLower(path.Join("/", strings.ReplaceAll(name, `\`, "/"))[1:])
}

func (a *archive) has(name string) bool {
	return a.files[partKey(name)] != nil
}

// read unpacks a part, and converts it from UTF-16 if it has that byte order mark. Excelize's CharsetTranscoder cannot
// do so: encoding/xml calls it only after it has read the XML declaration as ASCII.
func (a *archive) read(name string) (part, error) {
	file := a.files[partKey(name)]
	if file == nil {
		return part{}, partError(missingPart, name)
	}

	reader, err := file.Open()
	if errors.Is(err, zip.ErrAlgorithm) {
		return part{}, partError(unknownCompression, name)
	} else if err != nil {
		return part{}, newFileError(damaged)
	}
	defer reader.Close()

	// archive/zip enforces the stated sizes. Parts may overlap, so their packed sizes count too.
	size, buffered := max(file.UncompressedSize64, file.CompressedSize64), bufio.NewReader(reader)

	// Two bytes of UTF-16 may become three. No XML in UTF-8 starts with a byte of its byte order mark.
	if start, _ := buffered.Peek(1); len(start) > 0 && start[0] >= 0xFE && size <= a.remaining {
		size += size / 2
	}

	if size > a.remaining {
		return part{}, newFileError(unpacksTooLarge)
	}

	a.remaining -= size

	content := bytes.NewBuffer(make([]byte, 0, size+bytes.MinRead))
	if _, err := content.ReadFrom(transform.NewReader(buffered, unicode.BOMOverride(transform.Nop))); err != nil {
		return part{}, newFileError(damaged)
	}

	content.Next(len(utf16Declaration.Find(content.Bytes())))

	return part{name: name, content: content.Bytes()}, nil
}
