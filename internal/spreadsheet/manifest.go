package spreadsheet

import (
	"bytes"
	"context"
	"encoding/xml"
	"path"
	"slices"
	"strings"

	"github.com/dakik-dev/dakik/internal/list"
)

const maxSheets = 1000

// Where Excel puts these parts. Excelize looks for the last two nowhere else.
const (
	rootRelationshipsPart = "_rels/.rels"
	workbookPart          = "xl/workbook.xml"
	stylesPart            = "xl/styles.xml"
	sharedStringsPart     = "xl/sharedStrings.xml"
)

// manifest is what a workbook says of itself: its sheets, the names of its parts, and its date system.
type manifest struct {
	sheets                []sheet
	styles, sharedStrings string
	from1904              bool
}

type sheet struct {
	name, part string
	hidden     bool
}

// readManifest finds the parts by their relationships, since a program may give them any names.
func (a *archive) readManifest(ctx context.Context) (*manifest, error) {
	main, err := a.findMainPart(ctx)
	if err != nil {
		return nil, err
	}

	var root struct {
		XMLName    xml.Name
		Properties struct {
			Date1904 bool `xml:"date1904,attr"`
		} `xml:"workbookPr"`
		Sheets []struct {
			ID    string `xml:"id,attr"`
			Name  string `xml:"name,attr"`
			State string `xml:"state,attr"`
		} `xml:"sheets>sheet"`
	}

	switch err := a.decode(ctx, main, &root); {
	case err != nil:
		return nil, err
	case root.XMLName.Local != "workbook":
		return nil, newFileError(notATable, "kind", "archive")
	case len(root.Sheets) > maxSheets:
		return nil, newFileError(unpacksTooLarge)
	}

	related, err := a.readRelationships(ctx, path.Join(path.Dir(main), "_rels", path.Base(main)+".rels"))
	if err != nil {
		return nil, err
	}

	result := &manifest{
		styles:        related.target("styles", stylesPart),
		sharedStrings: related.target("sharedStrings", sharedStringsPart),
		from1904:      root.Properties.Date1904,
	}

	// Charts are listed as sheets too.
	worksheets := map[string]string{}
	for _, worksheet := range related["worksheet"] {
		worksheets[worksheet.ID] = worksheet.Target
	}

	for _, listed := range root.Sheets {
		if target, ok := worksheets[listed.ID]; ok {
			hidden := listed.State != "" && listed.State != "visible"
			result.sheets = append(result.sheets, sheet{name: excerpt(listed.Name, 100), part: target, hidden: hidden})
		}
	}

	return result, nil
}

func (m *manifest) sheetsNamed(name string) []sheet {
	if at := slices.IndexFunc(m.sheets, func(s sheet) bool { return s.name == name }); at >= 0 {
		return m.sheets[at : at+1]
	}

	return list.Filter(m.sheets, func(s sheet) bool { return headerKey(s.name) == headerKey(name) })
}

func (a *archive) findMainPart(ctx context.Context) (string, error) {
	if err := checkArchiveFormat(a); err != nil {
		return "", err
	}

	related, err := a.readRelationships(ctx, rootRelationshipsPart)

	return related.target("officeDocument", workbookPart), err
}

type relationship struct {
	ID     string `xml:"Id,attr"`
	Type   string `xml:",attr"`
	Target string `xml:",attr"`
}

// relationships are by the last word of their type, which the strict and the transitional format share. Their targets
// start at the archive's root.
type relationships map[string][]relationship

func (a *archive) readRelationships(ctx context.Context, name string) (relationships, error) {
	var root struct{ Relationship []relationship }
	if err := a.decode(ctx, name, &root); err != nil {
		return nil, err
	}

	// Each target gets a copy of the folder's name, which may be long.
	if len(root.Relationship) > 2*maxSheets {
		return nil, newFileError(unpacksTooLarge)
	}

	byType := relationships{}

	for _, related := range root.Relationship {
		if related.Target = strings.ReplaceAll(related.Target, `\`, "/"); !path.IsAbs(related.Target) {
			related.Target = path.Join("/", path.Dir(name), "..", related.Target)
		}

		related.Target = related.Target[1:]
		byType[path.Base(related.Type)] = append(byType[path.Base(related.Type)], related)
	}

	return byType, nil
}

func (r relationships) target(relationshipType, fallback string) string {
	if len(r[relationshipType]) == 0 {
		return fallback
	}

	return r[relationshipType][0].Target
}

func (a *archive) decode(ctx context.Context, name string, into any) error {
	metadata, err := a.read(name)
	if err != nil {
		return err
	}

	if err := checkMetadata(ctx, metadata); err != nil {
		return err
	}

	if err := newDecoder(bytes.NewReader(metadata.content)).Decode(into); err != nil {
		return partError(invalidXML, name)
	}

	return nil
}
