package spreadsheet_test

import (
	"archive/zip"
	"bytes"
	"fmt"
	"io"
	"maps"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"

	apiv1 "github.com/dakik-dev/dakik/gen/dakik/api/v1"
	"github.com/dakik-dev/dakik/internal/spreadsheet"
)

const (
	sheetPart              = "xl/worksheets/sheet1.xml"
	stringsPart            = "xl/sharedStrings.xml"
	headerRow              = `<row><c t="str"><v>device_id</v></c><c t="str"><v>name</v></c></row>`
	mainNamespace          = ` xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"`
	relationshipsNamespace = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
)

func fill(tb testing.TB, book *excelize.File, sheet string, rows ...[]any) {
	tb.Helper()

	_, err := book.NewSheet(sheet)
	require.NoError(tb, err)

	for i, row := range rows {
		require.NoError(tb, book.SetSheetRow(sheet, fmt.Sprint("A", i+1), &row))
	}
}

func save(tb testing.TB, book *excelize.File, options ...excelize.Options) *apiv1.Upload {
	tb.Helper()

	var content bytes.Buffer
	require.NoError(tb, book.Write(&content, options...))

	return &apiv1.Upload{Content: content.Bytes()}
}

func zipOf(tb testing.TB, parts map[string]string) *apiv1.Upload {
	tb.Helper()

	var content bytes.Buffer

	archive := zip.NewWriter(&content)

	for name, text := range parts {
		part, err := archive.Create(name)
		require.NoError(tb, err)

		_, err = io.WriteString(part, text)
		require.NoError(tb, err)
	}

	require.NoError(tb, archive.Close())

	return &apiv1.Upload{Content: content.Bytes()}
}

// relationshipsXML takes pairs of a type and a target. The first has the id r0.
func relationshipsXML(pairs ...string) string {
	var items strings.Builder
	for i := 0; i < len(pairs); i += 2 {
		fmt.Fprintf(&items, `<Relationship Id="r%d" Type="%s/%s" Target="%s"/>`, i/2, relationshipsNamespace, pairs[i], pairs[i+1])
	}

	return `<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">` + items.String() + `</Relationships>`
}

func workbookXML(sheets string) string {
	return `<workbook` + mainNamespace + ` xmlns:r="` + relationshipsNamespace + `"><sheets>` + sheets + `</sheets></workbook>`
}

func sheetXML(rows string) string {
	return "<worksheet><sheetData>" + rows + "</sheetData></worksheet>"
}

// partsOf returns the parts of a workbook that has one sheet with those rows, and any other parts that are given.
func partsOf(rows string, others map[string]string) map[string]string {
	parts := map[string]string{
		"_rels/.rels":                relationshipsXML("officeDocument", "xl/workbook.xml"),
		"xl/workbook.xml":            workbookXML(`<sheet name="Plan" r:id="r0"/>`),
		"xl/_rels/workbook.xml.rels": relationshipsXML("worksheet", "/"+sheetPart),
		sheetPart:                    sheetXML(rows),
	}
	maps.Copy(parts, others)

	return parts
}

func workbookOf(tb testing.TB, rows string, others map[string]string) *apiv1.Upload {
	tb.Helper()

	return zipOf(tb, partsOf(rows, others))
}

func sharedStringsOf(items string) map[string]string {
	return map[string]string{stringsPart: "<sst" + mainNamespace + ">" + items + "</sst>"}
}

// openpyxl.xlsx is written by testdata/write_workbook.py.
func TestAWorkbookFromAnotherProgram(t *testing.T) {
	content, err := os.ReadFile("testdata/openpyxl.xlsx")
	require.NoError(t, err)

	for sheet, expected := range map[string][]string{
		"": {
			"4: 0040000001108170|Işık, öğle|2027-04-03", "5: 4000000011081700|true|1985-12-31 06:30:00", "7: 17|1.5|06:30:00",
		},
		"Hatalı": {"ID_AS_NUMBER device_id 2", "FORMULA_WITHOUT_RESULT name 3", "ERROR_CELL name 4"},
	} {
		require.ElementsMatch(t, expected, outcome(t, &apiv1.Upload{Content: content, Sheet: sheet}, form))
	}
}

func TestAMergedCellCountsInEachOfItsRows(t *testing.T) {
	book := excelize.NewFile()
	fill(t, book, "Sheet1", []any{"2027 planı"}, nil, []any{"device_id", "name", "Ünvan"},
		[]any{"well-1", "Morning", "north"}, []any{nil, "Evening"}, []any{"well-2", "Noon"}, []any{"well-3", "Tall", "south"}, nil,
		[]any{"well-4", "Night"})

	for _, corners := range [][2]string{{"A1", "C2"}, {"A4", "A5"}, {"C4", "D6"}, {"A7", "A8"}, {"B7", "B8"}} {
		require.NoError(t, book.MergeCell("Sheet1", corners[0], corners[1]))
	}

	require.Equal(t, []string{
		"4: well-1|Morning|north", "5: well-1|Evening|north", "6: well-2|Noon|north", "7: well-3|Tall|south", "9: well-4|Night|",
	}, outcome(t, save(t, book), form))
}

func TestAWorkbooksCellsReadAsTheyShow(t *testing.T) {
	for _, from1904 := range []bool{false, true} {
		book := excelize.NewFile()
		require.NoError(t, book.SetWorkbookProps(&excelize.WorkbookPropsOptions{Date1904: &from1904}))

		fill(t, book, "Sheet1", []any{"2027 planı"}, nil, []any{"Cihaz Kimliği", "İŞ ADI", "Ünvan"},
			[]any{"0040000001108170", " Işık ", time.Date(2027, time.April, 3, 0, 0, 0, 0, time.UTC), "a note"},
			[]any{"'0040", true, time.Date(1985, time.December, 31, 6, 30, 0, 0, time.UTC)},
			[]any{17, 1.1, 0.25})

		for cell, code := range map[string]string{"C4": `[$-41F]d\ mmmm\ yyyy;@`, "A6": "0000", "B6": `0.0 "days"`, "C6": "[h]:mm"} {
			style, err := book.NewStyle(&excelize.Style{CustomNumFmt: &code})
			require.NoError(t, err)
			require.NoError(t, book.SetCellStyle("Sheet1", cell, cell, style))
		}

		require.Equal(t, []string{"4: 0040000001108170|Işık|2027-04-03", "5: 0040|true|1985-12-31 06:30:00", "6: 0017|1.1|06:00:00"},
			outcome(t, save(t, book), form), "1904: %t", from1904)
	}
}

func TestSerialDatesAreExcelsOwn(t *testing.T) {
	book := excelize.NewFile()
	fill(t, book, "Sheet1", []any{"device_id", "name"}, []any{"a", 1}, []any{"b", 59}, []any{"c", 61}, []any{"d", 46479.99999999})

	style, err := book.NewStyle(&excelize.Style{NumFmt: 14})
	require.NoError(t, err)
	require.NoError(t, book.SetColStyle("Sheet1", "B", style))

	require.Equal(t, []string{"2: a|1900-01-01|", "3: b|1900-02-28|", "4: c|1900-03-01|", "5: d|2027-04-03|"}, outcome(t, save(t, book), form))
}

func TestBareNumbersAreDatesOnlyIfTheyCanBeNothingElse(t *testing.T) {
	for expected, numbers := range map[string][2]any{
		"2031-04-04; 1987-06-19": {46480, 30485},
		"NOT_A_DATE v 2-3":       {30485, 11290},
		"NOT_A_DATE v 2":         {1985, "03.04.1985"},
	} {
		book := excelize.NewFile()
		require.NoError(t, book.SetWorkbookProps(&excelize.WorkbookPropsOptions{Date1904: new(true)}))
		fill(t, book, "Sheet1", []any{"v"}, numbers[:1], numbers[1:])

		require.Equal(t, expected, readColumn(t, save(t, book), moment))
	}
}

func TestANumberIsAnIDOnlyIfItIsShortAndThenWithAWarning(t *testing.T) {
	book := excelize.NewFile()
	fill(t, book, "Sheet1", []any{"device_id", "name"}, []any{17, "a"}, []any{40000001108170, "b"}, []any{4e15, "c"}, []any{1.1, "d"},
		[]any{time.Date(2027, time.January, 2, 0, 0, 0, 0, time.UTC), "e"})

	file, err := spreadsheet.Read(t.Context(), save(t, book), form)
	require.NoError(t, err)

	for row := range file.Rows() {
		row.ID("device_id")
	}

	require.Equal(t, []string{"ID_AS_NUMBER device_id 3-6"}, faultsOf(t, file.Err()))
	require.Equal(t, "17", file.Report().GetWarnings()[0].GetCells()[0].GetValue())
}

func TestSheetsAsOtherProgramsWriteThem(t *testing.T) {
	const id = `<c t="s"><v>0</v></c>`

	shared := sharedStringsOf(`<si><r><t>a</t></r> <r><t>_x0042_</t></r><rPh><t>ei</t></rPh></si>`)

	for row, expected := range map[string]string{
		id + `<c t="str"><f>A1</f><v>kept</v></c>`:                    "2: aB|kept|",
		id + `<c t="str"><f>""</f><v/></c>`:                           "2: aB||",
		id + `<c><f>0.1+0.2</f><v>0.30000000000000004</v></c>`:        "2: aB|0.3|",
		id + `<x:c t="inlineStr"><x:is><x:t>&amp;</x:t></x:is></x:c>`: "2: aB|&|",
		id + `<c r="XFD2" s="1"/>`:                                    "2: aB||",
		id + `<c><f>A1</f><v></v></c>`:                                "FORMULA_WITHOUT_RESULT name 2",
		id + `<c t="e"><f>1/0</f><v>#DIV/0!</v></c>`:                  "ERROR_CELL name 2",
		id + `<c r="XFD2"><v>1</v></c>`:                               "TOO_MANY_COLUMNS 2",
		id + `<c r="A2"><v>1</v></c>`:                                 "DAMAGED order",
		id + `<c t="s"><v>1</v></c>`:                                  "DAMAGED cell",
		id + `<c><v>1</c></v>`:                                        "DAMAGED xml",
		id + `<c s="x"><v>1</v></c>`:                                  "DAMAGED cell",
		id + `</row><row r="1">` + id:                                 "DAMAGED order",
		id + `<c t="inlineStr"><is><t>_x0000_</t></is></c>`:           "2: aB|_x0000_|",
		id + `<c t="d"><v>2027-04-03</v></c>`:                         "2: aB|2027-04-03|",
		id + `<c><v>1`:                                                "DAMAGED xml",
		id + `</row><row r="1048577">`:                                "DAMAGED cell",
	} {
		require.Equal(t, []string{expected}, outcome(t, workbookOf(t, headerRow+"<row>"+row+"</row>", shared), form), row)
	}

	require.Equal(t, []string{"1048576: aB||"}, outcome(t, workbookOf(t, headerRow+`<row r="1048576">`+id+"</row>", shared), form))
}

func TestTheSheetIsTheOnlyOneThatWillDoOrElseIsNamed(t *testing.T) {
	header := []any{"device_id", "name"}

	book := excelize.NewFile()
	fill(t, book, "Sheet1", []any{"Read me"})
	fill(t, book, "Nisan", header, []any{"a", "b"})
	fill(t, book, "Template", header)
	fill(t, book, "Old", header, []any{"c", "d"})
	require.NoError(t, book.SetSheetVisible("Old", false))
	require.Equal(t, []string{"2: a|b|"}, outcome(t, save(t, book), form))

	fill(t, book, "Mayıs", header, []any{"e", "f"})
	file := save(t, book)

	for sheet, expected := range map[string]string{"": "SEVERAL_SHEETS", "MAYIS": "2: e|f|", "Old": "2: c|d|", "June": "UNKNOWN_SHEET"} {
		file.Sheet = sheet
		require.Equal(t, []string{expected}, outcome(t, file, form), sheet)
	}
}

func TestOtherArchivesAndLockedWorkbooksAreNamed(t *testing.T) {
	require.Equal(t, []string{"PASSWORD_PROTECTED"}, outcome(t, save(t, excelize.NewFile(), excelize.Options{Password: "x"}), form))

	for part, kind := range map[string]string{"content.xml": "ods", "word/document.xml": "word", "xl/workbook.bin": "xlsb", "a.csv": "archive"} {
		require.Equal(t, []string{"NOT_A_TABLE " + kind}, outcome(t, zipOf(t, map[string]string{part: "x"}), form))
	}
}
