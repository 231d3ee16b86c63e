package spreadsheet

import (
	"archive/zip"
	"bytes"
	"compress/flate"
	"context"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"

	"github.com/xuri/excelize/v2"
)

// emptyStyle matches a cell with s="". That means the default style, but excelize drops the cell's value.
var emptyStyle = regexp.MustCompile(`<(?:\w+:)?c(?:\s[^<>]*?)?\ss=(?:""|'')`)

// repacker copies checked parts to a new archive, in UTF-8 and under the names that excelize expects. Pictures, pivot
// caches and sheets that are not wanted stay behind, since excelize would keep them all in memory.
type repacker struct {
	from    *archive
	to      *zip.Writer
	prescan prescan
}

// repack returns an archive for excelize, in which each of the sheets is named by its index, and what the prescan of
// each has found. Excelize does not read a sheet whose own name Excel forbids, as one of over 31 characters.
func repack(ctx context.Context, from *archive, contents *manifest, sheets []sheet) (*bytes.Buffer, []*sheetInfo, error) {
	var packed bytes.Buffer

	r := &repacker{from: from, to: zip.NewWriter(&packed)}
	r.to.RegisterCompressor(zip.Deflate, func(w io.Writer) (io.WriteCloser, error) { return flate.NewWriter(w, flate.BestSpeed) })

	if err := r.copyOptional(ctx, contents.styles, stylesPart, checkMetadata); err != nil {
		return nil, nil, err
	}

	if err := r.copyOptional(ctx, contents.sharedStrings, sharedStringsPart, r.prescan.scanSharedStrings); err != nil {
		return nil, nil, err
	}

	if !from.has(contents.sharedStrings) {
		r.prescan.missingStrings = contents.sharedStrings
	}

	infos := make([]*sheetInfo, len(sheets))

	for i, wanted := range sheets {
		var err error
		if infos[i], err = r.copySheet(ctx, wanted.part, "xl/"+sheetTarget(i)); err != nil {
			return nil, nil, err
		}
	}

	return &packed, infos, errors.Join(r.writeManifest(len(sheets)), r.to.Close())
}

func (r *repacker) copyOptional(ctx context.Context, name, newName string, check func(context.Context, part) error) error {
	if !r.from.has(name) {
		return nil
	}

	source, err := r.from.read(name)
	if err != nil {
		return err
	}

	if err := check(ctx, source); err != nil {
		return err
	}

	return r.write(newName, source.content)
}

func (r *repacker) copySheet(ctx context.Context, name, newName string) (*sheetInfo, error) {
	source, err := r.from.read(name)
	if err != nil {
		return nil, err
	}

	// The pattern is slow, and few sheets need it.
	if bytes.Contains(source.content, []byte(`s=""`)) || bytes.Contains(source.content, []byte(`s=''`)) {
		blankEmptyStyles(source.content)
	}

	info, err := r.prescan.scanSheet(ctx, source)
	if err != nil {
		return nil, err
	}

	return info, r.write(newName, source.content)
}

// blankEmptyStyles works in place, since a copy of a large sheet would double the memory.
func blankEmptyStyles(sheet []byte) {
	for match := emptyStyle.FindIndex(sheet); match != nil; match = emptyStyle.FindIndex(sheet) {
		copy(sheet[match[1]-len(`s=""`):], "    ")
		sheet = sheet[match[1]:]
	}
}

// writeManifest writes the three parts by which excelize finds the sheets.
func (r *repacker) writeManifest(sheetCount int) error {
	const (
		workbookXML      = `<workbook xmlns="%s" xmlns:r="%s"><sheets>%s</sheets></workbook>`
		relationshipsXML = `<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">%s</Relationships>`
		relationshipXML  = `<Relationship Id="rId%d" Type="%s" Target="%s"/>`
	)

	var sheets, related []byte

	for i := range sheetCount {
		sheets = fmt.Appendf(sheets, `<sheet name="%d" r:id="rId%[1]d"/>`, i)
		related = fmt.Appendf(related, relationshipXML, i, excelize.SourceRelationshipWorkSheet, sheetTarget(i))
	}

	main := fmt.Sprintf(relationshipXML, 0, excelize.SourceRelationshipOfficeDocument, workbookPart)

	return errors.Join(
		r.write(rootRelationshipsPart, fmt.Appendf(nil, relationshipsXML, main)),
		r.write(workbookPart, fmt.Appendf(nil, workbookXML, excelize.NameSpaceSpreadSheet.Value, excelize.SourceRelationship.Value, sheets)),
		r.write("xl/_rels/workbook.xml.rels", fmt.Appendf(nil, relationshipsXML, related)),
	)
}

func sheetTarget(index int) string {
	return "worksheets/sheet" + strconv.Itoa(index) + ".xml"
}

func (r *repacker) write(name string, content []byte) error {
	writer, err := r.to.Create(name)
	if err == nil {
		_, err = writer.Write(content)
	}

	return err
}
