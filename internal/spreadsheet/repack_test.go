package spreadsheet_test

import (
	"archive/zip"
	"bytes"
	"fmt"
	"math/rand/v2"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"

	apiv1 "github.com/dakik-dev/dakik/gen/dakik/api/v1"
	"github.com/dakik-dev/dakik/internal/spreadsheet"
)

const (
	// dataRow needs both the shared strings and the styles to read as dataOutcome.
	dataRow     = `<row><c t="s"><v>0</v></c><c s="1"><v>46480</v></c></row>`
	dataOutcome = `2: Işık s=""|2027-04-03|`
	dataStrings = `<sst` + mainNamespace + `><si><t>Işık s=""</t></si></sst>`
	dataStyles  = `<styleSheet` + mainNamespace + `><cellXfs><xf numFmtId="0"/><xf numFmtId="14"/></cellXfs></styleSheet>`
)

func dataParts(rows string) map[string]string {
	return partsOf(headerRow+rows, map[string]string{stringsPart: dataStrings, "xl/styles.xml": dataStyles})
}

func encodedWorkbook(t *testing.T, name string, as encoding.Encoding) *apiv1.Upload {
	t.Helper()

	parts := dataParts(dataRow)
	for part, text := range parts {
		parts[part] = encode(t, as, `<?xml version="1.0" encoding="`+name+`" standalone="yes"?>`+text)
	}

	return zipOf(t, parts)
}

func workbookOutsideXL(t *testing.T) *apiv1.Upload {
	t.Helper()

	return zipOf(t, map[string]string{
		"_rels/.rels":         relationshipsXML("officeDocument", "book.xml"),
		"book.xml":            workbookXML(`<sheet name="Plan" r:id="r0"/>`),
		"_rels/book.xml.rels": relationshipsXML("worksheet", "sheet1.xml", "styles", "styles.xml", "sharedStrings", "/text/all.xml"),
		"sheet1.xml":          sheetXML(headerRow + dataRow),
		"styles.xml":          dataStyles,
		`Text\All.xml`:        dataStrings,
	})
}

func TestWorkbooksOfOtherProgramsAreRead(t *testing.T) {
	longName, brokenHidden := dataParts(dataRow), dataParts(dataRow)
	longName["xl/workbook.xml"] = workbookXML(`<sheet name="Staff of the north farm, as of 03/04/2027" r:id="r0"/>`)
	brokenHidden["xl/workbook.xml"] = workbookXML(`<sheet name="Old" state="hidden" r:id="r1"/><sheet name="Plan" r:id="r0"/>`)
	brokenHidden["xl/_rels/workbook.xml.rels"] = relationshipsXML("worksheet", "worksheets/sheet1.xml", "worksheet", "gone.xml")

	for name, file := range map[string]*apiv1.Upload{
		"UTF-16LE":                       encodedWorkbook(t, "UTF-16", unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)),
		"UTF-16BE":                       encodedWorkbook(t, "utf-16", unicode.UTF16(unicode.BigEndian, unicode.UseBOM)),
		"UTF-8 with a BOM":               encodedWorkbook(t, "UTF-8", unicode.UTF8BOM),
		"a declared encoding":            encodedWorkbook(t, "windows-1254", charmap.Windows1254),
		"parts outside xl":               workbookOutsideXL(t),
		"an empty style":                 zipOf(t, dataParts(strings.Replace(dataRow, `t="s"`, `r="A2" t="s" s=""`, 1))),
		"a name that Excel forbids":      zipOf(t, longName),
		"a broken sheet that's not read": zipOf(t, brokenHidden),
	} {
		require.Equal(t, []string{dataOutcome}, outcome(t, file, form), name)
	}

	inline := headerRow + `<row><c s="" t="str"><v>a s=""</v></c><x:c s=""><v>7</v></x:c></row>`
	require.Equal(t, []string{`2: a s=""|7|`}, outcome(t, workbookOf(t, inline, nil), form))
}

// Each case is a reason for the prescan or the repacking. If excelize comes to get one right, its code can go.
func TestWhatExcelizeAloneMisreadsIsReadOrRejected(t *testing.T) {
	withRows := func(rows string) *apiv1.Upload { return zipOf(t, dataParts(rows)) }

	for name, c := range map[string]struct {
		file            *apiv1.Upload
		alone, expected string
	}{
		"parts outside xl": {workbookOutsideXL(t), "[[ 46480]]", dataOutcome},
		"an empty style":   {withRows(`<row><c s=""><v>1</v></c><c><v>2</v></c></row>`), "[[ 2]]", "2: 1|2|"},
		"an invalid style": {withRows(`<row><c s="x"><v>1</v></c><c><v>2</v></c></row>`), "[[ 2]]", "DAMAGED cell"},
		"no such string":   {withRows(`<row><c t="s"><v>9</v></c><c><v>2</v></c></row>`), "[[ 2]]", "DAMAGED cell"},
		"malformed XML":    {withRows(`<row><c><v>1</v></c></row><<row><c><v>2</v></c></row>`), "[[1]]", "DAMAGED xml"},
		"cells in reverse": {withRows(`<row><c r="B2"><v>2</v></c><c r="A2"><v>1</v></c></row>`), "[[ 2 1]]", "DAMAGED order"},
		"a repeated row":   {withRows(`<row r="2"><c><v>1</v></c></row><row r="2"><c><v>2</v></c></row>`), "[[1 2]]", "DAMAGED order"},
		"no saved result":  {withRows(`<row><c t="str"><v>a</v></c><c><f>A2</f></c></row>`), "[[a ]]", "FORMULA_WITHOUT_RESULT name 2"},
		"a long number":    {withRows(`<row><c><v>4000000011081700</v></c></row>`), "[[4000000011081700]]", "ID_AS_NUMBER device_id 2"},
	} {
		book, err := excelize.OpenReader(bytes.NewReader(c.file.GetContent()), excelize.Options{RawCellValue: true})
		require.NoError(t, err, name)

		rows, err := book.GetRows("Plan")
		require.NoError(t, err, name)
		require.Equal(t, c.alone, fmt.Sprint(rows[1:]), name)

		require.Equal(t, []string{c.expected}, outcome(t, c.file, form), name)
	}
}

func TestAnUnreadableWorkbookGetsItsCauseAndARemedy(t *testing.T) {
	with := func(part, text string) *apiv1.Upload {
		parts := dataParts(dataRow)
		parts[part] = text

		return zipOf(t, parts)
	}

	var deflate64 bytes.Buffer

	archive := zip.NewWriter(&deflate64)
	_, err := archive.CreateRaw(&zip.FileHeader{Name: "_rels/.rels", Method: 9})
	require.NoError(t, err)
	require.NoError(t, archive.Close())

	for message, file := range map[string]*apiv1.Upload{
		"part _rels/.rels is compressed by a method other than Deflate": {Content: deflate64.Bytes()},

		"part _rels/.rels is not valid XML":          with("_rels/.rels", ""),
		"part xl/workbook.xml is not valid XML":      with("xl/workbook.xml", ""),
		"part xl/styles.xml is not valid XML":        with("xl/styles.xml", "<other/>"),
		"part xl/sharedStrings.xml is not valid XML": with(stringsPart, "<other><si/></other>"),
		"part " + sheetPart + " is not valid XML":    with(sheetPart, "<worksheet><sheetData>"+headerRow+dataRow),
		"is in an unknown encoding":                  encodedWorkbook(t, "turkish", encoding.Nop),
		"lacks its part xl/strings.xml": with("xl/_rels/workbook.xml.rels",
			relationshipsXML("worksheet", "worksheets/sheet1.xml", "sharedStrings", "strings.xml")),
		"lacks its part xl/gone.xml":                  with("xl/_rels/workbook.xml.rels", relationshipsXML("worksheet", "gone.xml")),
		sheetPart + " are repeated or out of order":   with(sheetPart, sheetXML(`<row r="2"/><row r="1"/>`)),
		sheetPart + " has an invalid address, style ": with(sheetPart, sheetXML(`<row><c r="1A"/></row>`)),
	} {
		_, err := spreadsheet.Read(t.Context(), file, form)
		require.ErrorContains(t, err, message)
		require.ErrorContains(t, err, "save it again")
		require.NotContains(t, err.Error(), "damaged")
	}
}

// Only the first two unpack to more than their size allows, which is all that excelize can limit.
func TestABombIsRejectedInLittleMemory(t *testing.T) {
	manyParts := map[string]string{}
	for n := range 10_001 {
		manyParts[fmt.Sprint(n)] = ""
	}

	for name, file := range map[string]*apiv1.Upload{
		"a sheet":        workbookOf(t, strings.Repeat("<row/>", 10<<20), nil),
		"shared strings": workbookOf(t, headerRow, sharedStringsOf(strings.Repeat("<si/>", 10<<20))),
		"one token":      workbookOf(t, `<row `+strings.Repeat(`a="" `, 1<<20)+`/>`, nil),
		"deep nesting":   workbookOf(t, strings.Repeat("<a>", 1<<20), nil),
		"one cell":       workbookOf(t, "<row><c><is>"+strings.Repeat("<r/>", 1<<20)+"</is></c></row>", nil),
		"styles":         workbookOf(t, headerRow, map[string]string{"xl/styles.xml": strings.Repeat("<xf/>", 1<<20)}),
		"many sheets":    workbookOf(t, headerRow, map[string]string{"xl/workbook.xml": workbookXML(strings.Repeat("<sheet/>", 1001))}),
		"many relationships": workbookOf(t, headerRow,
			map[string]string{"_rels/.rels": "<a>" + strings.Repeat("<Relationship/>", 2001) + "</a>"}),
		"many parts": workbookOf(t, headerRow, manyParts),
		"one string, used often": workbookOf(t, headerRow+strings.Repeat(`<row><c t="s"><v>0</v></c></row>`, 100_000),
			sharedStringsOf("<si><t>"+strings.Repeat("a", 30_000)+"</t></si>")),
	} {
		var before, after runtime.MemStats

		runtime.ReadMemStats(&before)
		require.Equal(t, []string{"UNPACKS_TOO_LARGE"}, outcome(t, file, form), name)
		runtime.ReadMemStats(&after)

		require.Less(t, after.TotalAlloc-before.TotalAlloc, uint64(100<<20), name)
	}
}

// A picture that does not compress lets the rest unpack to a hundred times its size.
func TestSharedStringsAreCountedInALargeFileToo(t *testing.T) {
	picture := make([]byte, 1<<20)
	_, err := rand.NewChaCha8([32]byte{}).Read(picture)
	require.NoError(t, err)

	parts := sharedStringsOf(strings.Repeat("<si/>", 15*spreadsheet.MaxRows))
	parts["xl/media/image1.png"] = string(picture)

	require.Equal(t, []string{"UNPACKS_TOO_LARGE"}, outcome(t, workbookOf(t, headerRow, parts), form))
}
