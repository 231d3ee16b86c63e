package spreadsheet_test

import (
	"archive/zip"
	"io/fs"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/proto"

	apiv1 "github.com/dakik-dev/dakik/gen/dakik/api/v1"
	"github.com/dakik-dev/dakik/internal/spreadsheet"
)

// requireValidResult wants text that PostgreSQL can store, in rising rows, and a report that can go on the wire.
func requireValidResult(t *testing.T, file *apiv1.Upload) {
	t.Helper()

	read, err := spreadsheet.Read(t.Context(), file, form)
	if err == nil {
		var previous int32

		for row := range read.Rows() {
			require.Greater(t, row.Number(), previous)
			previous = row.Number()

			text := row.ID("device_id") + " " + row.Text("name") + " " + row.Text("title")
			require.True(t, utf8.ValidString(text) && !strings.ContainsRune(text, 0), "%q", text)

			row.Moment("name")
			row.Placeholder("name")
			row.Int("title", 0, 9)
		}

		err = read.Err()
	}

	if err != nil {
		require.NotEmpty(t, faultsOf(t, err))

		_, err = proto.Marshal(reportOf(t, err))
		require.NoError(t, err)
	}
}

func FuzzRead(f *testing.F) {
	f.Add([]byte("sep=;\nPlan\ndevice_id;name;title\r\n'0040;\"3/4/2027 6:30 PM\";\"a\"\"\n\"\n"), "", "")
	f.Add([]byte("Kod\tname\n\xFE\t3 Nisan 2027"), "windows-1254", "A")
	f.Add(workbookOf(f, headerRow+"<row><c><v>1</v></c></row>", nil).GetContent(), "", "")

	f.Fuzz(func(t *testing.T, content []byte, encoding, header string) {
		file := &apiv1.Upload{Content: content, Encoding: encoding}
		if header != "" {
			file.Columns = map[string]string{"device_id": header}
		}

		requireValidResult(t, file)
	})
}

// FuzzSheet gets past the archive's checksums, which FuzzRead cannot.
func FuzzSheet(f *testing.F) {
	f.Add(`<row r="3"><c r="A3" t="s"><v>0</v></c><c s="0"><f>1</f><v>46480.5</v></c><c t="inlineStr"><is><t>_x000D_</t></is></c></row>`,
		`<si><r><t>a</t></r></si>`)

	f.Fuzz(func(t *testing.T, rows, shared string) {
		requireValidResult(t, workbookOf(t, headerRow+rows, sharedStringsOf(shared)))
	})
}

// FuzzPart replaces one of the parts that describe the workbook.
func FuzzPart(f *testing.F) {
	names := []string{"_rels/.rels", "xl/workbook.xml", "xl/_rels/workbook.xml.rels", "xl/styles.xml"}

	sample, err := zip.OpenReader("testdata/openpyxl.xlsx")
	require.NoError(f, err)

	defer sample.Close()

	for i, name := range names {
		content, err := fs.ReadFile(sample, name)
		require.NoError(f, err)

		f.Add(uint(i), string(content))
	}

	f.Fuzz(func(t *testing.T, which uint, content string) {
		parts := sharedStringsOf("<si><t>a</t></si>")
		parts[names[which%uint(len(names))]] = content

		requireValidResult(t, workbookOf(t, headerRow+`<row><c t="s"><v>0</v></c><c s="1"><v>46480</v></c></row>`, parts))
	})
}

func FuzzWriteThenRead(f *testing.F) {
	f.Add("'=1+1")

	f.Fuzz(func(t *testing.T, text string) {
		requireRoundTrip(t, strings.ToValidUTF8(strings.ReplaceAll(text, "\x00", ""), "?"))
	})
}
