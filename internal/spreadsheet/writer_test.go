package spreadsheet_test

import (
	"encoding/csv"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	apiv1 "github.com/dakik-dev/dakik/gen/dakik/api/v1"
	"github.com/dakik-dev/dakik/internal/list"
	"github.com/dakik-dev/dakik/internal/spreadsheet"
)

func write(t *testing.T, separator apiv1.Separator, rows ...[]spreadsheet.Value) string {
	t.Helper()

	var text strings.Builder

	writer := spreadsheet.NewWriter(separator, form.Names(), func(chunk []byte) error {
		_, err := text.Write(chunk)

		return err
	})

	for _, row := range rows {
		require.NoError(t, writer.Write(row...))
	}

	require.NoError(t, writer.Flush())

	return text.String()
}

// requireRoundTrip has encoding/csv stand in for the spreadsheet, in which no cell may be a formula.
func requireRoundTrip(t *testing.T, texts ...string) {
	t.Helper()

	rows := list.Map(texts, func(text string) []spreadsheet.Value {
		return []spreadsheet.Value{spreadsheet.Text(text), spreadsheet.Text("n"), spreadsheet.Text(text)}
	})

	for separator, comma := range map[apiv1.Separator]rune{apiv1.Separator_SEPARATOR_COMMA: ',', apiv1.Separator_SEPARATOR_SEMICOLON: ';'} {
		written := write(t, separator, rows...)

		file, err := spreadsheet.Read(t.Context(), upload(written), form)
		require.NoError(t, err)

		var ids, titles []string
		for row := range file.Rows() {
			ids, titles = append(ids, row.ID("device_id")), append(titles, row.Text("title"))
		}

		require.NoError(t, file.Err())
		require.Equal(t, texts, ids)
		require.Equal(t, texts, titles)

		other := csv.NewReader(strings.NewReader(written))
		other.Comma = comma

		records, err := other.ReadAll()
		require.NoError(t, err)
		require.Len(t, records, 1+len(texts))

		for _, record := range records {
			require.NotRegexp(t, `^(\s*[=+@]|\s*-\d*[^\d]|\s)`, record[0])
		}
	}
}

func TestAnExportIsWhatExcelExpects(t *testing.T) {
	noon := time.Date(2027, time.April, 3, 9, 0, 0, 0, time.UTC)

	require.Equal(t, "\uFEFFdevice_id;name;title\r\n"+
		"'0040000001108170;'=1+1;\"Işık, \"\"öğle\"\"\"\r\n"+
		"'4000000112E81170;'123456789012;'1-2\r\n"+
		"400000011D081B70;12345678901;'t Hooft\r\n"+
		"'@a;''+90;0 6 * * *\r\n"+
		"-5;true;2027-04-03\r\n"+
		"2027-04-03T12:00:00+03:00;;\r\n",
		write(t, apiv1.Separator_SEPARATOR_SEMICOLON,
			list.Map([]string{"0040000001108170", "=1+1", `Işık, "öğle"`}, spreadsheet.Text),
			list.Map([]string{"4000000112E81170", "123456789012", "1-2"}, spreadsheet.Text),
			list.Map([]string{"400000011D081B70", "12345678901", "'t Hooft"}, spreadsheet.Text),
			list.Map([]string{"@a", "'+90", "0 6 * * *"}, spreadsheet.Text),
			[]spreadsheet.Value{spreadsheet.Int(-5), spreadsheet.Bool(true), spreadsheet.Date(noon)},
			[]spreadsheet.Value{spreadsheet.Time(&noon, time.FixedZone("", 3*60*60)), spreadsheet.Time(nil, time.UTC), {}},
		))
}

func TestAnyTextComesBackAsItWasWritten(t *testing.T) {
	pieces := []string{
		"'", "'", "=", "+", "-", "@", `"`, ",", ";", "|", "\t", "\r", "\n", " ", "\u00a0", "\uFEFF", "\uFFFD", "\x1A", "\u0308",
		"0", "4", ".", "E", "E+15", "ı", "a", "#N/A", `="`,
	}
	random := rand.New(rand.NewPCG(7, 7))
	texts := make([]string, 10_000)

	for i := range texts {
		for range random.IntN(6) {
			texts[i] += pieces[random.IntN(len(pieces))]
		}
	}

	requireRoundTrip(t, texts...)
}
