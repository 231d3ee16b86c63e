package table

import (
	"cmp"
	"context"
	"encoding/xml"
	"path"
	"slices"
	"strings"

	apiv1 "github.com/dakik-dev/dakik/gen/dakik/api/v1"
	"github.com/dakik-dev/dakik/internal/list"
)

const maxSheets = 1000

// workbook is what the sheets of an .xlsx file share.
//
// The sheets are not read through excelize. Its row iterator does not say whether a cell is a number or text, and takes
// broken XML for the end of the sheet; its other methods hold a whole sheet in memory.
type workbook struct {
	*archive

	sheets   []sheet
	strings  sharedStrings
	formats  []numberFormat
	from1904 bool
}

type sheet struct {
	name, part string
	hidden     bool
}

// findInWorkbook takes the sheet that the user names, or the only visible one that will do.
func (t *Table) findInWorkbook(ctx context.Context, upload *apiv1.Upload) (*layout, error) {
	book, err := openWorkbook(ctx, upload.GetContent())
	if err != nil {
		return nil, err
	}

	candidates := list.Filter(book.sheets, func(one sheet) bool { return !one.hidden })
	t.from1904 = book.from1904
	t.report.Sheets = list.Map(candidates, func(one sheet) string { return one.name })

	if name := upload.GetSheet(); name != "" {
		if candidates = book.sheetsNamed(name); len(candidates) == 0 {
			return nil, cannotRead(unknownSheet, "sheet", name)
		}
	}

	var (
		best   *layout
		usable []string
	)

	for _, one := range candidates {
		found, err := t.form.locate(ctx, book.source(one), upload.GetColumns())

		switch {
		case err != nil:
			return nil, err
		case len(found.problems) == 0 && found.shortest > 0:
			best, usable = found, append(usable, one.name)
		case len(usable) == 0 && (best == nil || compareLayouts(found, best) > 0):
			best = found
		}
	}

	switch {
	case best == nil:
		return nil, cannotRead(noRows)
	case len(usable) > 1:
		return nil, cannotRead(severalSheets, "sheets", strings.Join(usable, ", "))
	default:
		return best, nil
	}
}

func (w *workbook) sheetsNamed(name string) []sheet {
	if at := slices.IndexFunc(w.sheets, func(one sheet) bool { return one.name == name }); at >= 0 {
		return w.sheets[at : at+1]
	}

	return list.Filter(w.sheets, func(one sheet) bool { return headerKey(one.name) == headerKey(name) })
}

func openWorkbook(ctx context.Context, content []byte) (*workbook, error) {
	parts, err := openArchive(content)
	if err != nil {
		return nil, err
	}

	top, err := parts.linksOf(ctx, "")
	if err != nil {
		return nil, err
	}

	main := top.byKind["officeDocument"]
	if !strings.HasPrefix(partKey(main), "xl/") || path.Ext(partKey(main)) != ".xml" {
		return nil, otherArchive(parts)
	}

	linked, err := parts.linksOf(ctx, main)
	if err != nil {
		return nil, err
	}

	book := &workbook{archive: parts}
	if err := book.readSheetList(ctx, main, linked); err != nil {
		return nil, err
	}

	if part, ok := linked.byKind["styles"]; ok {
		if book.formats, err = parts.readFormats(ctx, part); err != nil {
			return nil, err
		}
	}

	if part, ok := linked.byKind["sharedStrings"]; ok && parts.has(part) {
		err = book.strings.read(ctx, parts, part)
	}

	return book, err
}

func (w *workbook) readSheetList(ctx context.Context, main string, linked links) error {
	err := w.walkElements(ctx, main, func(element xml.StartElement) {
		switch element.Name.Local {
		case "workbookPr":
			w.from1904 = w.from1904 || slices.Contains([]string{"1", "true"}, attribute(element, "date1904"))
		case "sheet":
			if part, ok := linked.worksheets[attribute(element, "id")]; ok && len(w.sheets) <= maxSheets {
				state := attribute(element, "state")
				name := cmp.Or(excerpt(attribute(element, "name"), 100), part)

				w.sheets = append(w.sheets, sheet{name: name, part: part, hidden: state != "" && state != "visible"})
			}
		}
	})

	if len(w.sheets) > maxSheets {
		return cannotRead(unpacksTooLarge)
	}

	return err
}

// links are the parts that another part refers to.
type links struct {
	byKind map[string]string
	// worksheets are by the link's id. They leave out the sheets that are charts.
	worksheets map[string]string
}

// linksOf takes the empty name for the archive itself.
func (a *archive) linksOf(ctx context.Context, name string) (links, error) {
	found := links{byKind: map[string]string{}, worksheets: map[string]string{}}
	folder, file := path.Split(name)

	listing := folder + "_rels/" + file + ".rels"
	if !a.has(listing) {
		return found, nil
	}

	return found, a.walkElements(ctx, listing, func(element xml.StartElement) {
		kind, target := path.Base(attribute(element, "Type")), attribute(element, "Target")
		if !path.IsAbs(target) {
			target = path.Join(folder, target)
		}

		if found.byKind[kind] = target; kind == "worksheet" {
			found.worksheets[attribute(element, "Id")] = target
		}
	})
}
