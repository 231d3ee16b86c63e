package spreadsheet_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"google.golang.org/protobuf/proto"

	apiv1 "github.com/dakik-dev/dakik/gen/dakik/api/v1"
	"github.com/dakik-dev/dakik/internal/api/apierror"
	"github.com/dakik-dev/dakik/internal/spreadsheet"
)

var form = spreadsheet.Form{
	{Name: "device_id", Required: true, Aliases: []string{"cihaz kimliği"}},
	{Name: "name", Required: true, Aliases: []string{"iş adı"}},
	{Name: "title", Aliases: []string{"ünvan"}},
}

func upload(text string) *apiv1.Upload { return &apiv1.Upload{Content: []byte(text)} }

func encode(t *testing.T, as encoding.Encoding, text string) string {
	t.Helper()

	encoded, err := as.NewEncoder().String(text)
	require.NoError(t, err)

	return encoded
}

// outcome formats each row as "2: a|b|c", or else each fault as "CAUSE column 2-3".
func outcome(t *testing.T, file *apiv1.Upload, columns spreadsheet.Form) (lines []string) {
	t.Helper()

	read, err := spreadsheet.Read(t.Context(), file, columns)
	if err != nil {
		return faultsOf(t, err)
	}

	for row := range read.Rows() {
		cells := []string{row.ID(columns[0].Name)}
		for _, column := range columns[1:] {
			cells = append(cells, row.Text(column.Name))
		}

		lines = append(lines, fmt.Sprint(row.Number(), ": ", strings.Join(cells, "|")))
	}

	if err := read.Err(); err != nil {
		return faultsOf(t, err)
	}

	return lines
}

func reportOf(t *testing.T, err error) *apiv1.TableReport {
	t.Helper()

	apiErr, ok := errors.AsType[*apierror.Error](err)
	require.True(t, ok, "%v", err)
	require.Equal(t, apiv1.ErrorReason_ERROR_REASON_INVALID_TABLE, apiErr.Reason)

	return apiErr.Table
}

func faultsOf(t *testing.T, err error) (lines []string) {
	t.Helper()

	for _, fault := range reportOf(t, err).GetFaults() {
		require.NotEmpty(t, fault.GetMessage())
		require.NotEmpty(t, fault.GetRemedy())

		words := []string{strings.TrimPrefix(fault.GetCause().String(), "TABLE_FAULT_CAUSE_"), fault.GetColumn()}
		words = append(words, fault.GetArguments()["kind"], fault.GetArguments()["problem"])

		for _, rows := range fault.GetRows() {
			words = append(words, strings.TrimSuffix(fmt.Sprint(rows.GetFirst(), "-", rows.GetLast()), fmt.Sprint("-", rows.GetFirst())))
		}

		lines = append(lines, strings.Join(strings.Fields(strings.Join(words, " ")), " "))
	}

	return lines
}

func TestAFileAsPeopleSaveItReadsLikeACleanOne(t *testing.T) {
	const clean = "device_id,name,title\n0040,\"Işık, öğle\",Şef\n"

	for name, c := range map[string]struct {
		text, encoding string
		row            int
	}{
		"clean":              {text: clean, row: 2},
		"no last line break": {text: strings.TrimSpace(clean), row: 2},
		"BOM and CRLF":       {text: "\uFEFF" + strings.ReplaceAll(clean, "\n", "\r\n") + "\x1A", row: 2},
		"CR":                 {text: strings.ReplaceAll(clean, "\n", "\r"), row: 2},
		"UTF-16":             {text: encode(t, unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), clean), row: 2},
		"UTF-16, named":      {text: encode(t, unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM), clean), encoding: "UTF-16BE", row: 2},
		"a BOM beats a name": {text: "\uFEFF" + clean, encoding: "windows-1254", row: 2},
		"Turkish Excel":      {text: encode(t, charmap.Windows1254, clean), encoding: "cp1254", row: 2},
		"semicolons":         {text: "device_id;name;title\n0040;Işık, öğle;Şef\n", row: 2},
		"tabs":               {text: "device_id\tname\ttitle\n0040\tIşık, öğle\tŞef\n", row: 2},
		"sep line":           {text: "sep=;\r\ndevice_id;name;title\n0040;Işık, öğle;Şef\n", row: 2},
		"titles and gaps":    {text: "\"Kuzey\" planı, 2027, a, b\nName;;\n;;\n\ndevice_id;name;title\n;;\n0040;Işık, öğle;Şef\n;;\n", row: 7},
		"spaces":             {text: " Device  Id , NAME\u00a0, Title (optional)\n 0040 , \"Işık,\u00a0öğle\" ,\u200bŞef \n", row: 2},
		"Turkish capitals":   {text: "DEVİCE İD;İŞ ADI;UNVAN\n0040;Işık, öğle;Şef\n", row: 2},
		"wrongly lowered":    {text: "devıce_ıd;i̇ş adi;ünvan\n0040;Işık, o\u0308ğle;Şef\n", row: 2},
		"other columns":      {text: ";No;title;name;;device_id;\n;1;Şef;Işık, öğle;x;0040;y\n;2;;;;;\n", row: 2},
		"header again":       {text: "device_id,name,title\n" + clean, row: 3},
		"header sorted last": {text: "0040;Işık, öğle;Şef\ndevice_id;name;title\n", row: 1},
		"escaped digits":     {text: "device_id;name;title\n'0040;Işık, öğle;=\"Şef\"\n", row: 2},
	} {
		file := &apiv1.Upload{Content: []byte(c.text), Encoding: c.encoding}
		require.Equal(t, []string{fmt.Sprint(c.row, ": 0040|Işık, öğle|Şef")}, outcome(t, file, form), name)
	}
}

func TestRowsAreNumberedAsASpreadsheetShowsThem(t *testing.T) {
	require.Equal(t, []string{"2: a|two\nlines|", `4: b|5" pipe|'t Hooft`},
		outcome(t, upload("device_id,name,title\r\na,\"two\r\nlines\"\r\n\r\nb,5\" pipe,'t Hooft\r\n"), form))
}

func TestWhatIsDamagedOrNoTableIsRejectedWithItsCause(t *testing.T) {
	const header = "device_id,name\n"

	for text, expected := range map[string]string{
		"":                                       "NO_ROWS",
		"\uFEFF\r\n;;\r\n":                       "NO_ROWS",
		header + ",\n":                           "NO_ROWS",
		header + "a,b\nc,d,\n":                   "EXTRA_CELLS 3",
		"id,label\na,b\n":                        "MISSING_COLUMN device_id; MISSING_COLUMN name",
		"device_id,name,İş adı\na,b,c":           "REPEATED_COLUMN name",
		header + "a,b,c\nd,e,\nf,g,h":            "EXTRA_CELLS 2 4",
		header + "a,\"b\nc,d\ne,\"f\"g":          "BROKEN_QUOTES 2 4",
		header + "a,#N/A\nb,#DEĞER!":             "ERROR_CELL name 2-3",
		header + "a,\xFE\nb,c\nd,\uFFFD\ne,\x00": "WRONG_ENCODING 2 4-5",

		header + "\"4,00000E+15\",a\n4E+15,b\n4000000112E81170,c\n1.5e10,d": "ID_AS_NUMBER device_id 2-3 5",
		header + "a,b" + strings.Repeat(",", 1000) + "c":                    "TOO_MANY_COLUMNS 2",
		header + strings.Repeat("a,b\n", spreadsheet.MaxRows+1):             "TOO_MANY_ROWS",
		strings.Repeat("a", spreadsheet.MaxBytes+1):                         "TOO_LARGE",

		"\xD0\xCF\x11\xE0\xA1\xB1\x1A\xE1":  "NOT_A_TABLE xls",
		"%PDF-1.7":                          "NOT_A_TABLE pdf",
		"\uFEFF<html>\n<table>":             "NOT_A_TABLE markup",
		`[{"device_id": "a", "name": "b"}]`: "NOT_A_TABLE json",
		"d\x00e\x00v\x00":                   "NOT_A_TABLE binary",
		"PK\x03\x04 and no more":            "DAMAGED",
	} {
		require.Equal(t, expected, strings.Join(outcome(t, upload(text), form), "; "), "%.60q", text)
	}
}

func TestACellMayHoldAnyNumberOfAnotherSeparator(t *testing.T) {
	long := strings.Repeat("1,", 2000)

	require.Equal(t, []string{"2: a|" + long + "|"}, outcome(t, upload("device_id;name\na;"+long), form))
}

func TestTheLargestFileIsRead(t *testing.T) {
	read, err := spreadsheet.Read(t.Context(), upload("device_id,name\n"+strings.Repeat("a,b\n", spreadsheet.MaxRows)), form)
	require.NoError(t, err)
	require.Equal(t, spreadsheet.MaxRows, read.Len())
}

func TestAWrongEncodingIsNeverReadAsAnother(t *testing.T) {
	const text = "device_id,name\na,öğle\n"

	_, err := spreadsheet.Read(t.Context(), upload(encode(t, charmap.Windows1254, text)), form)
	require.ErrorContains(t, err, "row 2")
	require.ErrorContains(t, err, "--encoding windows-1254")

	require.Equal(t, []string{"WRONG_ENCODING"}, outcome(t, &apiv1.Upload{Content: []byte(text), Encoding: "windows-1254"}, form))
	require.Equal(t, []string{"UNKNOWN_ENCODING"}, outcome(t, &apiv1.Upload{Content: []byte(text), Encoding: "turkish"}, form))
}

func TestAMissingColumnComesWithTheHeadersToMap(t *testing.T) {
	file := upload("Plan\nKod;Name;;Tanım\n7;x;;y\n")

	_, err := spreadsheet.Read(t.Context(), file, form)
	report := reportOf(t, err)
	require.EqualValues(t, 2, report.GetHeaderRow())
	require.Len(t, report.GetHeaders(), 3)
	require.True(t, proto.Equal(&apiv1.TableHeader{Letter: "B", Text: "Name", Column: "name"}, report.GetHeaders()[1]))
	require.True(t, proto.Equal(&apiv1.TableHeader{Letter: "D", Text: "Tanım"}, report.GetHeaders()[2]))

	for expected, mapping := range map[string]map[string]string{
		"3: 7|x|":                  {"device_id": "KOD"},
		"3: 7|y|":                  {"device_id": "A", "name": "tanim"},
		"3: 7|y|x":                 {"device_id": "A", "name": "D", "title": "Name"},
		"MISSING_COLUMN name":      {"device_id": "Kod", "name": ""},
		"UNKNOWN_HEADER device_id": {"device_id": "No"},
		"UNKNOWN_HEADER title":     {"device_id": "Kod", "title": "A"},
		"UNKNOWN_COLUMN":           {"device": "Kod"},
	} {
		file.Columns = mapping
		require.Equal(t, []string{expected}, outcome(t, file, form), mapping)
	}
}

func TestAPlainListNeedsNoHeader(t *testing.T) {
	list := spreadsheet.Form{{Name: "email", Required: true, Recognize: func(text string) bool { return strings.Contains(text, "@") }}}

	for text, expected := range map[string]string{
		"a@x\nb@x":                "1: a@x; 2: b@x",
		"Blocked\na@x\noops":      "2: a@x; 3: oops",
		"Blocked\nAli,a@x\nB,b@x": "2: a@x; 3: b@x",
		"a@x\nb@x;left":           "1: a@x; 2: b@x",
		"a@x\nEmail\nb@x":         "1: a@x; 3: b@x",
		"Ali,oops\nB,b@x,c":       "1: oops; 2: b@x",
		"a@x, b@x\nc@x":           "EXTRA_CELLS 1",
	} {
		require.Equal(t, expected, strings.Join(outcome(t, upload(text), list), "; "), text)
	}
}

func TestReadingStopsWithItsContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()

	_, err := spreadsheet.Read(ctx, upload("device_id,name\n"+strings.Repeat("a,b\n", 5000)), form)
	require.ErrorIs(t, err, context.Canceled)
}
