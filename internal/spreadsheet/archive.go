package spreadsheet

import (
	"archive/zip"
	"bytes"
	"regexp"
	"slices"
	"strings"
)

// A workbook may unpack to maxGrowth times its size, but to no more than maxUnpacked. Excel's own grow about tenfold.
const (
	maxGrowth     = 100
	alwaysAllowed = 8 << 20
	maxUnpacked   = 256 << 20
	maxParts      = 10_000
)

// neededPart leaves out pictures, pivot caches and the like, which excelize would hold in memory too.
var neededPart = regexp.MustCompile(`(?i)^(_rels/\.rels|xl/(_rels/[^/]+|(workbook\d*|styles|sharedStrings|worksheets/[^/]+)\.xml))$`)

// partsOf returns the parts that a table needs. It goes by the sizes that the archive states, to which
// archive/zip holds each part.
func partsOf(content []byte) ([]*zip.File, error) {
	// The directory alone could take many times the file's size in memory.
	if bytes.Count(content, []byte("PK\x01\x02")) > maxParts {
		return nil, cannotRead(unpacksTooLarge)
	}

	directory, err := zip.NewReader(bytes.NewReader(content), int64(len(content)))
	if err != nil {
		return nil, cannotRead(damaged)
	}

	parts, left := directory.File, uint64(min(max(maxGrowth*len(content), alwaysAllowed), maxUnpacked))

	for _, part := range parts {
		// Parts may overlap, so their packed sizes can add up to more than the file's too.
		size := max(part.UncompressedSize64, part.CompressedSize64)
		if size > left {
			return nil, cannotRead(unpacksTooLarge)
		}

		left -= size
		part.Name = strings.TrimPrefix(strings.ReplaceAll(part.Name, `\`, "/"), "/")
	}

	if err := refuseOtherArchives(parts); err != nil {
		return nil, err
	}

	// This order puts the shared strings before the sheets that use them.
	slices.SortFunc(parts, func(a, b *zip.File) int { return strings.Compare(strings.ToLower(a.Name), strings.ToLower(b.Name)) })

	return slices.DeleteFunc(parts, func(part *zip.File) bool { return !neededPart.MatchString(part.Name) }), nil
}

// repack makes an archive of the parts, without unpacking them.
func repack(parts []*zip.File) (*bytes.Buffer, error) {
	var content bytes.Buffer

	archive := zip.NewWriter(&content)

	for _, part := range parts {
		if err := archive.Copy(part); err != nil {
			return nil, err
		}
	}

	return &content, archive.Close()
}
