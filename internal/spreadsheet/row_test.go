package spreadsheet_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/proto"

	apiv1 "github.com/dakik-dev/dakik/gen/dakik/api/v1"
	"github.com/dakik-dev/dakik/internal/api/apierror"
	"github.com/dakik-dev/dakik/internal/spreadsheet"
)

// column reads each cell of a one-column file, and formats the values, or else the faults.
func column(t *testing.T, order apiv1.DateOrder, read func(spreadsheet.Row) string, cells ...string) string {
	t.Helper()

	return readColumn(t, &apiv1.Upload{Content: []byte("v\t\n" + strings.Join(cells, "\n")), DateOrder: order}, read)
}

func readColumn(t *testing.T, from *apiv1.Upload, read func(spreadsheet.Row) string) string {
	t.Helper()

	file, err := spreadsheet.Read(t.Context(), from, spreadsheet.Form{{Name: "v", Required: true}})
	require.NoError(t, err)

	var values []string
	for row := range file.Rows() {
		values = append(values, read(row))
	}

	if err := file.Err(); err != nil {
		values = faultsOf(t, err)
	}

	return strings.Join(values, "; ")
}

func moment(row spreadsheet.Row) string {
	found, _ := row.Moment("v")
	if !found.HasClock {
		return found.Time.Format(time.DateOnly)
	}

	// A wall clock is taken to be in Istanbul.
	if !found.HasOffset {
		found.Time = found.Time.Add(-3 * time.Hour)
	}

	return found.Time.UTC().Format(time.RFC3339Nano)
}

func TestNumbersAndKeywords(t *testing.T) {
	whole := func(row spreadsheet.Row) string {
		value, _ := row.Int("v", -5, 2000)

		return fmt.Sprint(value)
	}
	require.Equal(t, "7; -5; 7; 7; 10; -2", column(t, 0, whole, "7", "-5", "7.0", "+7,00", "010", "−2"))
	require.Equal(t, "NOT_A_NUMBER v 2-7", column(t, 0, whole, "1.000", "1,5", "2001", "-6", "0x10", "1e3"))

	yes := func(row spreadsheet.Row) string { return fmt.Sprint(row.Bool("v")) }
	require.Equal(t, "true true; true true; false true; false true", column(t, 0, yes, "DOĞRU", " Evet", "HAYIR", "0"))
	require.Equal(t, "NOT_YES_OR_NO v 2-4", column(t, 0, yes, "belki", "-", "2"))

	kinds := spreadsheet.NewKeywords([]string{"interval", "aralık"}, []string{"keep_all"})
	kind := func(row spreadsheet.Row) string { return row.Keyword("v", kinds) }
	require.Equal(t, "interval; interval; keep_all", column(t, 0, kind, "İNTERVAL", "ARALIK", "Keep All"))
	require.Equal(t, "NOT_A_CHOICE v 2", column(t, 0, kind, "cron"))

	require.Equal(t, "TOO_LONG v 3", column(t, 0, func(row spreadsheet.Row) string { return row.TextUpTo("v", 2) }, "öğ", "abc"))
}

func TestDates(t *testing.T) {
	for expected, texts := range map[string][]string{
		"2027-04-03": {
			"2027-04-03", "2027/4/3", "20270403", "03.04.2027", "3.4.27", "3. 4. 2027", "3 Nisan 2027", "3 NİSAN 2027 Cumartesi",
			"03-Apr-27", "April 3, 2027", "Saturday, April 3, 2027",
		},
		"2027-04-03T15:30:00Z": {
			"2027-04-03 18:30", "2027-04-03T18:30:00", "03.04.2027 18.30", "3.04.2027 6:30 pm", "2027-04-03T15:30:00Z",
			"2027-04-03T10:30:00-05:00", "2027-04-03 17:30+02", "2027-04-03 15:30:00 UTC",
		},
		"2027-04-03T15:30:00.25Z": {"2027-04-03T15:30:00.25Z"},
		"2028-02-29":              {"29.02.2028", "2/29/2028"},
		"2027-04-04":              {"04/04/2027"},
		"NOT_A_DATE v 2": {
			"29.02.2027", "04.25.2027", "03.04", "46480", "2027", "27-04-03", "3 Ma 2027", "2027-04-03 25:00", "13/13/2027", "00.00.0000", "soon",
		},
	} {
		for _, text := range texts {
			require.Equal(t, expected, column(t, 0, moment, text), text)
		}
	}
}

func TestADayOfTheYearNeedsNoYear(t *testing.T) {
	day := func(row spreadsheet.Row) string {
		found, ok := row.Anniversary("v")

		return fmt.Sprint(found.Time.Month(), found.Time.Day(), ok)
	}

	require.Equal(t, "February 29 true; April 3 true; January 5 true", column(t, 0, day, "29.02", "3 Nis", "05.01.1985 00:00:00"))
	require.Equal(t, "NOT_A_DATE v 2-4", column(t, 0, day, "29.02.1985", "3.1", "Nisan 1985"))
}

func TestSlashDatesAreReadOnlyInAnOrderThatIsKnown(t *testing.T) {
	require.Equal(t, "2027-04-03; 2027-04-25", column(t, 0, moment, "03/04/2027", "25/04/2027"))
	require.Equal(t, "2027-03-04; 2027-04-25", column(t, 0, moment, "3/4/27", "04-25-2027"))
	require.Equal(t, "AMBIGUOUS_DATE v 2 5", column(t, 0, moment, "03/04/2027", "25.04.2027", "05/05/2027", "1/2/2027"))
	require.Equal(t, "AMBIGUOUS_DATE v 2-4", column(t, 0, moment, "03/04/2027", "25/04/2027", "04/25/2027"))

	require.Equal(t, "2027-04-03", column(t, apiv1.DateOrder_DATE_ORDER_DAY_FIRST, moment, "03/04/2027"))
	require.Equal(t, "2027-03-04; 2027-04-03", column(t, apiv1.DateOrder_DATE_ORDER_MONTH_FIRST, moment, "03/04/2027", "03.04.2027"))
	require.Equal(t, "NOT_A_DATE v 2", column(t, apiv1.DateOrder_DATE_ORDER_MONTH_FIRST, moment, "25/04/2027"))
}

func TestAViolationGoesToTheColumnThatItsFieldNames(t *testing.T) {
	file, err := spreadsheet.Read(t.Context(), upload("device_id,name\na,b\nc,\n"), form)
	require.NoError(t, err)

	for row := range file.Rows() {
		row.Require("name")
		row.Refuse("", apierror.Invalid("job.name", "is taken"))
		require.True(t, row.Bad())
	}

	require.Equal(t, []string{"INVALID_VALUE name 2", "EMPTY_CELL name 3"}, faultsOf(t, file.Err()))
	require.ErrorContains(t, file.Err(), `row 2, column name ("b"): it is refused: is taken; correct the cell`)
}

func TestTheWorstReportIsBoundedAndHidesNoRow(t *testing.T) {
	file, err := spreadsheet.Read(t.Context(), upload("device_id,name,title\n"+strings.Repeat("a,b,c\n\n", spreadsheet.MaxRows)), form)
	require.NoError(t, err)

	long := apierror.Invalid("", "%s", strings.Repeat("ğ", 400))

	for row := range file.Rows() {
		for _, name := range form.Names()[row.Number()%3:] {
			row.Refuse(name, long)
		}
	}

	report := reportOf(t, file.Err())
	require.Less(t, proto.Size(report), 3<<20)
	require.Less(t, len(file.Err().Error()), 4<<10)
	require.EqualValues(t, spreadsheet.MaxRows, report.GetBadRowCount())

	listed := map[int32]bool{}

	for _, found := range report.GetFaults() {
		for _, rows := range found.GetRows() {
			require.Equal(t, rows.GetFirst(), rows.GetLast())
			listed[rows.GetFirst()] = true
		}
	}

	require.Len(t, listed, spreadsheet.MaxRows)
}
