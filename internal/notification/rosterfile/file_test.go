package rosterfile_test

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"
	"google.golang.org/protobuf/encoding/protojson"

	apiv1 "github.com/dakik-dev/dakik/gen/dakik/api/v1"
	notificationv1 "github.com/dakik-dev/dakik/gen/dakik/notification/v1"
	"github.com/dakik-dev/dakik/internal/api/apierror"
	"github.com/dakik-dev/dakik/internal/list"
	"github.com/dakik-dev/dakik/internal/notification/rosterfile"
	"github.com/dakik-dev/dakik/internal/schedule"
)

const erasedAddress = "erased@x.example"

// request takes its other fields as JSON.
func request(t *testing.T, content, fields string) *notificationv1.ImportRosterRequest {
	t.Helper()

	made := &notificationv1.ImportRosterRequest{Upload: &apiv1.Upload{}}
	require.NoError(t, protojson.Unmarshal([]byte("{"+fields+"}"), made))

	made.Upload = &apiv1.Upload{Content: []byte(content), Columns: made.GetUpload().GetColumns(), IgnoredColumns: made.GetUpload().GetIgnoredColumns()}

	return made
}

func read(t *testing.T, from *notificationv1.ImportRosterRequest, zoneName string) (*rosterfile.File, rosterfile.Roster, error) {
	t.Helper()

	zone, err := schedule.LoadZone(zoneName)
	require.NoError(t, err)

	file, err := rosterfile.Read(t.Context(), from, time.Date(2027, time.March, 1, 9, 0, 0, 0, zone))
	if err != nil {
		return nil, rosterfile.Roster{}, err
	}

	people, err := file.Roster(func(address string) bool { return address == erasedAddress })

	return file, people, err
}

// outcome is the people and the warnings, as in "A 3.4; NO_DATE [3]", or else "refused" and the faults.
func outcome(t *testing.T, from *notificationv1.ImportRosterRequest, zone string) string {
	t.Helper()

	_, people, err := read(t, from, zone)
	if refusal, ok := errors.AsType[*apierror.Error](err); ok {
		return "refused: " + strings.Join(list.Map(refusal.Table.GetFaults(), describe), "; ")
	}

	require.NoError(t, err)

	names := list.Map(people.Entries, func(e *notificationv1.RosterEntry) string {
		return fmt.Sprintf("%s %d.%d", e.GetName(), e.GetDay(), e.GetMonth())
	})

	return strings.Join(append(names, list.Map(people.Report.GetWarnings(), describe)...), "; ")
}

func describe(fault *apiv1.TableFault) string {
	text := strings.TrimPrefix(fault.GetCause().String(), "TABLE_FAULT_CAUSE_")
	if len(fault.GetArguments()) > 0 {
		text += strings.TrimPrefix(fmt.Sprint(fault.GetArguments()), "map")
	}

	if len(fault.GetCells()) > 0 {
		text += fmt.Sprint(" ", list.Map(fault.GetCells(), (*apiv1.FaultyCell).GetRow))
	}

	return text
}

// table gives the people A, B and so on, each with these further cells.
func table(headers string, rows ...string) string {
	text := []byte("name;email;" + headers)
	for i, cells := range rows {
		text = fmt.Appendf(text, "\n%c;p%d@x.example;%s", 'A'+i%26, i, cells)
	}

	return string(text)
}

func TestAPlaceholderIsNoBirthday(t *testing.T) {
	for _, date := range []string{
		"01.01.1900", "30.12.1899", "31.12.1899", "0001-01-01", "0001-01-01T00:00:00", "9999-12-31", "31.12.9999 23:59:59", "1753-01-01",
		"1601-01-01T00:00:00Z", "1899-12-31T22:03:04Z", "01.01.1901", "1904-01-01", "2099-12-31", "4712-12-31", "2079-06-06", "1/2/1900",
		"Jan 1, 1900", "0000-00-00", "00.00.0000", "00.00.1985", "00.01.1900", "1/0/1900", "29.02.1900", "00:00:00", "0", "1", "00000000",
		"19000101", "99991231", "07.06.1905", "25.03.1900",
	} {
		require.Equal(t, "A 3.4; PLACEHOLDER_DATE [3]", outcome(t, request(t, table("date", "03.04.1985", date), ""), "UTC"), date)
	}

	for expected, dates := range map[string][]string{
		"A 1.1; B 1.1; C 31.12; D 1.1; E 30.12; F 3.4": {"01.01.1970", "01.01.2000", "31.12.1999", "01.01", "30 Aralık", "03.04.55"},
		"A 3.4; B 25.12; PLACEHOLDER_DATE [4]":         {"03.04.1900", "25.12.1900", "01.01.1900"},
		"refused: PLACEHOLDER_DATE [2 3]":              {"07.06.1905", "12.06.1905"},
		"refused: PLACEHOLDER_DATE [2 3 4 5]":          {"01.01.1900", "0001-01-01T00:00:00", "30.12.1899", "9999-12-31"},
		"refused: NOT_A_DATE [2 3]":                    {"1985", "31.02.1985"},
	} {
		require.Equal(t, expected, outcome(t, request(t, table("date", dates...), ""), "UTC"))
	}
}

func TestAWorkbooksPlaceholders(t *testing.T) {
	const general, date = 0, 14

	for _, test := range []struct {
		format   int
		from1904 bool
		serials  []int
		expected string
	}{
		{date, false, []int{31140, 1985, 85, 0, 1, 60, 2958465, -693593}, "A 3.4; PLACEHOLDER_DATE [3 4 5 6 7 8 9]"},
		{date, true, []int{29678, 1985, 0}, "A 3.4; PLACEHOLDER_DATE [3 4]"},
		{general, false, []int{31540, 0, 1, 2958465}, "A 8.5; PLACEHOLDER_DATE [3 4 5]"},
	} {
		book := excelize.NewFile()
		require.NoError(t, book.SetWorkbookProps(&excelize.WorkbookPropsOptions{Date1904: &test.from1904}))
		require.NoError(t, book.SetSheetRow("Sheet1", "A1", &[]string{"name", "email", "date"}))

		for i, serial := range test.serials {
			require.NoError(t, book.SetSheetRow("Sheet1", fmt.Sprint("A", i+2), &[]any{"A", "a@x.example", serial}))
		}

		style, err := book.NewStyle(&excelize.Style{NumFmt: test.format})
		require.NoError(t, err)
		require.NoError(t, book.SetCellStyle("Sheet1", "C2", "C20", style))

		var content bytes.Buffer
		require.NoError(t, book.Write(&content))
		require.Equal(t, test.expected, outcome(t, request(t, content.String(), ""), "UTC"))
	}
}

func TestAnInstantIsReadInTheZone(t *testing.T) {
	const needsZone = "refused: ZONE_NEEDED [2]"

	for _, test := range [][3]string{
		{"1985-04-02T21:00:00.000Z", "Europe/Istanbul", "A 3.4"},
		{"1985-04-02T20:00:00Z", "Europe/Istanbul", "A 2.4"},
		{"1990-01-14T22:00:00Z", "Europe/Istanbul", "A 15.1"},
		{"1990-01-14T21:00:00Z", "Europe/Istanbul", "A 15.1"},
		{"1990-01-14T23:00:00+02:00", "Europe/Istanbul", "A 15.1"},
		{"1990-01-14T21:30:00Z", "Europe/Istanbul", "A 14.1"},
		{"1996-02-28T22:00:00Z", "Europe/Istanbul", "A 29.2"},
		{"1985-04-02 23:00:00", "Europe/Istanbul", "A 2.4"},
		{"1985-04-03T00:00:00+09:00", "Europe/Istanbul", "A 3.4"},
		{"1985-04-03T00:00:00Z", "America/New_York", "A 3.4"},
		{"1985-04-03T04:00:00Z", "America/New_York", "A 3.4"},
		{"1985-04-03T02:00:00Z", "America/New_York", "A 2.4"},
		{"1985-04-02T21:00:00Z", "Etc/UTC", "A 2.4"},
		{"1985-04-02T21:00:00Z", "UTC", needsZone},
		{"1990-01-14T23:00:00+02:00", "UTC", needsZone},
		{"1985-04-03T00:00:00Z", "UTC", "A 3.4"},
		{"1985-04-03T00:00:00+03:00", "UTC", "A 3.4"},
		{"1985-04-03T12:00:00Z", "UTC", "A 3.4"},
	} {
		require.Equal(t, test[2], outcome(t, request(t, table("date", test[0]), ""), test[1]), test)
	}
}

// columnCase is a file whose people share a birthday, with the rest of each row between the commas of values.
type columnCase struct{ header, values, fields, expected string }

func requireOutcomes(t *testing.T, tests []columnCase) {
	t.Helper()

	for _, test := range tests {
		rows := list.Map(strings.Split(test.values, ","), func(value string) string { return "03.04.1985;" + value })

		require.Equal(t, test.expected, outcome(t, request(t, table("date;"+test.header, rows...), test.fields), "UTC"), test)
	}
}

func TestAStatusColumnDecides(t *testing.T) {
	requireOutcomes(t, []columnCase{
		{"Durum", "Aktif,Vefat,Ayrıldı,EMEKLİ,pasif,AYRILDI,Aktif değil", "", "A 3.4"},
		{"Çalışma Durumu", "Çalışmıyor,Çalışıyor", "", "B 3.4"},
		{"Enabled", "True,False,0,1", "", "A 3.4; D 3.4"},
		{"Aktif mi? (E/H)", "E,H", "", "A 3.4"},
		{"Disabled", "True,False", "", "B 3.4"},
		{"Pasif", "Evet,Hayır,Pasif,Aktif", "", "B 3.4; D 3.4"},
		{"Medeni Durum", "Evli,Bekâr", "", "A 3.4; B 3.4"},
		{"Durum", "Aktif,Ücretsiz İzin,,ucretsiz izin", "", "refused: UNKNOWN_STATUS[value:Ücretsiz İzin] [3]; UNKNOWN_STATUS[value:] [4]"},
		{"Durum", "E,-1", "", "refused: UNKNOWN_STATUS[value:E] [2]; UNKNOWN_STATUS[value:-1] [3]"},
		{"Durum", "Aktif,#N/A", "", "refused: ERROR_CELL [3]"},
		{"Durum", "İzinli,,Emekli,Aktif", `"active_statuses": ["IZINLI", "emekli"], "inactive_statuses": [""]`, "A 3.4; C 3.4; D 3.4"},
		{"Durum", "Evli,Vefat", `"upload": {"columns": {"status": ""}}`, "A 3.4; B 3.4"},
		{"Hal", "Aktif,Vefat", `"upload": {"columns": {"status": "Hal"}}`, "A 3.4"},
		{"Kilitli", "True", `"upload": {"columns": {"status": "Kilitli"}}`, "refused: UNKNOWN_STATUS[value:True] [2]"},
		{"Hal", "Aktif,Vefat", `"inactive_statuses": ["Vefat"]`, "refused: MISSING_COLUMN; UNREAD_COLUMN[header:Hal letter:D] [3]"},
		{"Durum", "Vefat,Emekli", "", "refused: NOBODY_LEFT[filtered:0 inactive:2]"},
		{"Ayrılış Tarihi", ",28.02.2027,01.03.2027,31.12.9999,01.01.1900", "", "A 3.4; D 3.4; E 3.4"},
		{"Ayrılış Tarihi", "02.04.2027,03.04.2027,-,01.01.1970,1969-12-31T22:00:00Z,NULL", "", "B 3.4; C 3.4; D 3.4; E 3.4; F 3.4"},
		{"Durum;Ayrılış Tarihi", "Aktif;01.01.2020,Pasif;,Aktif;9999-12-31,Aktif;22.03.2027,Kod;1.1.2020", "", "C 3.4; CONFLICTING_STATUS [2]"},
		{"Durum;Ayrılış Tarihi", "Aktif;01.01.2020", "", "refused: CONFLICTING_STATUS [2]"},
		{"Durum;Ayrılış Tarihi", "Aktif;01.01.2020", `"upload": {"columns": {"leaving_date": ""}}`, "A 3.4"},
	})

	_, _, err := read(t, request(t, table("date;Durum", "3.4;X"), `"active_statuses": ["x"], "inactive_statuses": ["X"]`), "UTC")
	require.ErrorContains(t, err, "both active and inactive")
}

func TestAnUnreadColumnThatSaysSomebodyHasGoneIsAskedAbout(t *testing.T) {
	const (
		both    = "Medeni;Hal"
		widower = "Eşi vefat;Aktif,Evli;Vefat"
	)

	requireOutcomes(t, []columnCase{
		{"Hal", "Aktif,VEFAT", "", "refused: UNREAD_COLUMN[header:Hal letter:D] [3]"},
		{"Not", "Şube müdürü oldu,12.03.2026 tarihinde geçirdiği trafik kazası sonucu vefat etmiştir", "", "refused: UNREAD_COLUMN[header:Not letter:D] [3]"},
		{"Hal", "Aktif,Vefat", `"upload": {"columns": {"status": ""}}`, "A 3.4; B 3.4"},
		{"Hal", "Aktif,Vefat", `"filters": [{"column": "Hal", "values": ["Aktif"]}]`, "A 3.4"},
		{"Hal", "Memur,Vefat,Stajyer", `"filters": [{"column": "Hal", "values": ["Stajyer"], "drop": true}]`, "refused: UNREAD_COLUMN[header:Hal letter:D] [3]"},
		{both, widower, "", "refused: UNREAD_COLUMN[header:Medeni letter:D] [2]; UNREAD_COLUMN[header:Hal letter:E] [3]"},
		{both, widower, `"upload": {"ignored_columns": ["medeni", "Elsewhere"]}`, "refused: UNREAD_COLUMN[header:Hal letter:E] [3]"},
		{both, widower, `"upload": {"ignored_columns": ["D", "Hal"]}`, "A 3.4; B 3.4"},
		{both, widower, `"upload": {"columns": {"status": "Hal"}}`, "A 3.4"},
		{"Durum;SGK", "Aktif;Emekli", "", "A 3.4"},
		{"Durum;Neden", "Aktif;,Aktif;Vefat,Pasif;Vefat", "", "refused: UNREAD_COLUMN[header:Neden letter:E] [3]"},
		{"Ayrılış Tarihi;Neden", ";,01.01.2020;İstifa", "", "A 3.4"},
		{"Durum;Neden", "Aktif;05-Tayin,Aktif;Vefat,Pasif;", `"upload": {"columns": {"deceased": "E"}}`, "A 3.4"},
		{"Deceased Flag", "N,Y", "", "refused: UNREAD_COLUMN[header:Deceased Flag letter:D] [3]"},
		{"Deceased Flag", "N,Y", `"upload": {"columns": {"deceased": "D"}}`, "A 3.4"},
		{"Vefat;PersonelVefatTar", "Hayır;,Hayır;12.03.2026", "", "refused: UNREAD_COLUMN[header:PersonelVefatTar letter:E taken:true] [3]"},
		{"Ayrılış Nedeni", ",Naklen Atama", "", "refused: UNREAD_COLUMN[header:Ayrılış Nedeni letter:D] [3]"},
		{"Ayrılış Nedeni", ",Yaş Haddinden Emeklilik", "", "refused: UNREAD_COLUMN[header:Ayrılış Nedeni letter:D] [3]"},
		{"Retired", "No,Yes", "", "refused: UNREAD_COLUMN[header:Retired letter:D] [3]"},
		{"Bölüm No;SGK;Atama", "1;Emekli Sandığı;Naklen", "", "A 3.4"},
		{"Servis;Şube;Manager;İzne Çıkış Tarihi", "Organ Nakil;Emeklilik İşlemleri;Olu Adeyemi;12.08.2026", "", "A 3.4"},
		{"Görevden Ayrılma Tar.", ",12.03.2026", "", "refused: UNREAD_COLUMN[header:Görevden Ayrılma Tar. letter:D] [3]"},
		{"Görevden Ayrılma Tar.", ",12.03.2026", `"upload": {"columns": {"leaving_date": "D"}}`, "A 3.4"},
	})

	_, _, err := read(t, request(t, table("date;Hal", "3.4;Vefat", "3.4;Naklen Ayrıldı", "3.4;05-Emekli", "3.4;Pasif", "3.4;Aktif"), ""), "UTC")

	var refusal *apierror.Error

	require.ErrorAs(t, err, &refusal)
	require.EqualValues(t, 4, refusal.Table.GetBadRowCount())
}

func TestAColumnOfDeathsLeavesOutWhoeverItMarks(t *testing.T) {
	const mapped = `"upload": {"columns": {"deceased": "D"}}`

	requireOutcomes(t, []columnCase{
		{"Vefat Durumu", "Hayır,Evet,Sağ,Vefat,X,✓", "", "A 3.4; C 3.4"},
		{"IsDeceased", "0,1,,TRUE", "", "A 3.4; C 3.4"},
		{"DateOfDeath", "-,12.03.2026,01.01.1900,NULL,1970-01-01,3/4/2026", "", "A 3.4; C 3.4; D 3.4; E 3.4; MAY_HAVE_DIED [7]"},
		{"Vefat Yılı", ",2026", "", "A 3.4"},
		{"ÖlümTarihi", ",12.03.2026", "", "A 3.4"},
		{"Vefat Tarihi", "00.00.0000,00.00.2026,18.07.1905,__.__.____,(boş),NaN", "", "A 3.4; D 3.4; E 3.4; F 3.4"},
		{"Vefat Durumu", "Etmedi,Vefat Etmedi,Etti,f,t,Bilinmiyor,?", "", "A 3.4; B 3.4; D 3.4; MAY_HAVE_DIED [7 8]"},
		{"Vefat Tarihi", ",0.0.2026,00.00.1999 00:00:00,19.07.1909,31.12.1969,31.12.2049", "", "A 3.4; MAY_HAVE_DIED [6 7]"},
		{"Vefat Bilgisi", "Yok,Var,X", mapped, "A 3.4"},
		{"Sağ/Ölü", "S,Ö", mapped, "A 3.4; MAY_HAVE_DIED [3]"},
		{"Açıklama", "Tayin,Vefat,Babası vefat etti,15.09.2026,X", mapped, "A 3.4; E 3.4; MAY_HAVE_DIED [4 5]"},
		{"Durum;Vefat", "Aktif;Hayır,Aktif;Evet,Pasif;Hayır", "", "A 3.4"},
		{"Ayrılış Tarihi;VEFAT_TARIHI", ";,01.01.2020;,;12.03.2026", "", "A 3.4"},
		{"Ayrılış Tarihi;Vefat Tarihi", "01.01.2020;,;12.03.2026", `"upload": {"columns": {"leaving_date": ""}}`, "A 3.4"},
	})
}

func TestTheNextBirthdayIsTodayOrLater(t *testing.T) {
	text := table("date;Ayrılış Tarihi", "01.03.1980;01.03.2027", "28.02.1980;27.02.2028", "28.02.1980;28.02.2028", "29.02.1980;01.03.2027")

	require.Equal(t, "A 1.3; C 28.2; D 29.2", outcome(t, request(t, text, ""), "UTC"))
}

func TestADeathCountsForEveryRowOfTheAddress(t *testing.T) {
	const kept, leftOut = "A 3.4; B 3.4", "B 3.4; CONFLICTING_STATUS [2]"

	for _, test := range []struct{ header, active, other, fields, expected string }{
		{"Durum", "AKTİF", "VEFAT", "", leftOut},
		{"Durum", "Aktif", "Vefat etti", `"filters": [{"column": "name", "values": ["Eski"], "drop": true}]`, leftOut},
		{"Durum", "Aktif", "Ayrıldı (ölüm)", `"inactive_statuses": ["Ayrıldı (ölüm)"]`, leftOut},
		{"Deceased", "No", "Yes", "", leftOut},
		{"Vefat", "", "Mart 2026", "", leftOut + "; MAY_HAVE_DIED [4]"},
		{"Durum", "Aktif", "Ayrıldı", "", kept},
		{"Durum", "Aktif", "Emekli oldu", "", kept},
		{"Durum", "Aktif", "ÖLDÜ", "", leftOut},
		{"Durum", "Aktif", "Vefat izni", `"active_statuses": ["Vefat izni"]`, kept + "; NO_DATE [4]"},
	} {
		text := table("date;"+test.header, "3.4;"+test.active, "3.4;"+test.active) + "\nEski;P0@x.example;;" + test.other

		require.Equal(t, test.expected, outcome(t, request(t, text, test.fields), "UTC"), test)
	}
}

func TestACrowdOnTheFirstDayOf1970IsAPlaceholder(t *testing.T) {
	for _, test := range []struct {
		date                     string
		rows, onOtherDate, stays int
	}{
		{"01.01.1970", 1, 1, 2},
		{"01.01.1970", 9, 1, 10},
		{"01.01.1970", 10, 1, 1},
		{"01.01.1970", 10, 2, 12},
		{"01.01.1970", 70, 13, 13},
		{"1969-12-31T22:00Z", 70, 1, 1},
		{"01.01.1971", 70, 1, 71},
	} {
		dates := slices.Concat(slices.Repeat([]string{test.date}, test.rows), slices.Repeat([]string{"03.04.1985"}, test.onOtherDate))

		_, people, err := read(t, request(t, table("date", dates...), ""), "Europe/Istanbul")
		require.NoError(t, err)
		require.Len(t, people.Entries, test.stays, test)
	}
}

func TestAStatusIsNotTakenForAHeader(t *testing.T) {
	byLetter := `"upload": {"columns": {"name": "A", "email": "B", "date": "C"}}`

	require.Equal(t, "Ada 3.4; Can 4.4", outcome(t, request(t, "Ada;a@x.example;03.04;Aktif\nCan;b@x.example;04.04;Aktif", byLetter), "UTC"))
}

func TestStatusesAreCountedAndTheQuestionsAreBounded(t *testing.T) {
	file, _, err := read(t, request(t, table("date;Durum", "3.4;Vefat", "3.4;Aktif", "3.4;AKTİF"), ""), "UTC")
	require.NoError(t, err)
	require.Equal(t, []string{"Aktif 2 true", "Vefat 1 false"}, list.Map(file.Statuses, func(s *notificationv1.StatusCount) string {
		return fmt.Sprint(s.GetValue(), " ", s.GetCount(), s.GetActive())
	}))

	rows := make([]string, 1000)
	for i := range rows {
		rows[i] = fmt.Sprint("3.4;kod ", i)
	}

	require.Equal(t, 50, strings.Count(outcome(t, request(t, table("date;Durum", rows...), ""), "UTC"), "UNKNOWN_STATUS"))
}

func TestARowThatIsLeftOutRefusesNothing(t *testing.T) {
	text := table("date;Durum;Tip", "3.4;Aktif;Memur", "bilinmiyor;Vefat;Memur", "#N/A;Belirsiz;Stajyer", "01.01.1900;Belirsiz;Memur") +
		"\n;;1985-04-02T21:00:00Z;Pasif;Memur\nToplam: 5;;;;"

	require.Equal(t, "A 3.4; PLACEHOLDER_DATE [5]; NO_DATE [7]",
		outcome(t, request(t, text, `"filters": [{"column": "Tip", "values": ["Stajyer"], "drop": true}]`), "UTC"))
}

func TestAnyColumnCanBeAFilter(t *testing.T) {
	text := table("date;Birim;Kadro Tipi (kod);Not;Not", "3.4;Sulama;İşçi", "3.4;Sulama;Memur", "3.4;Bakım;İŞÇİ", "3.4;Bakım;")

	for filters, expected := range map[string]string{
		`{"column": "kadro tipi", "values": ["isci"]}`:                                   "A 3.4; C 3.4",
		`{"column": "E", "values": ["İşçi", ""], "drop": true}`:                          "B 3.4",
		`{"column": "Birim", "values": ["BAKIM"]}, {"column": "E", "values": ["işçi"]}`:  "C 3.4",
		`{"column": "unit", "values": ["Sulama"]}`:                                       "A 3.4; B 3.4",
		`{"column": "Birim", "values": ["Sulama", "Bakm"]}`:                              "refused: UNMATCHED_FILTER[header:Birim value:Bakm]",
		`{"column": "Birim", "values": ["Bakm"], "drop": true}`:                          "refused: UNMATCHED_FILTER[header:Birim value:Bakm]",
		`{"column": "Kampüs", "values": ["x"]}`:                                          "refused: UNKNOWN_HEADER[header:Kampüs]",
		`{"column": "Not", "values": [""]}`:                                              "refused: UNKNOWN_HEADER[header:Not]",
		`{"column": "Birim", "values": ["Bakım"]}, {"column": "E", "values": ["Memur"]}`: "refused: NOBODY_LEFT[filtered:4 inactive:0]",
	} {
		require.Equal(t, expected, outcome(t, request(t, text, `"filters": [`+filters+`]`), "UTC"), filters)
	}
}

func TestAnErasedPersonIsLeftOutOfTheCountsToo(t *testing.T) {
	const erasedRows = "\nE;ERASED@x.example;29.02\nE;erased@x.example;29.02"

	_, people, err := read(t, request(t, table("date", "3.4")+erasedRows, ""), "UTC")
	require.NoError(t, err)
	require.Equal(t, []string{"ERASED_PERSON [3 4]"}, list.Map(people.Report.GetWarnings(), describe))
	require.EqualValues(t, 1, people.Summary.GetPeopleCount())
	require.Zero(t, people.Summary.GetLeapDayCount())

	require.Equal(t, "refused: ERASED_PERSON [2 3]", outcome(t, request(t, table("date")+erasedRows, ""), "UTC"))
}

func FuzzRead(f *testing.F) {
	f.Add(table("date;Durum;Çıkış Tarihi", "1985-04-02T21:00:00Z;Aktif;", "00.00.0000;Vefat;1.1.2020"), "E")
	f.Add(table("date", "03.04.1900", "25.12.1900"), "name")

	f.Fuzz(func(t *testing.T, content, column string) {
		from := request(t, content, "")
		if column != "" {
			from.Filters = []*notificationv1.RosterFilter{{Column: column, Values: []string{"A"}, Drop: true}}
		}

		file, people, err := read(t, from, "Europe/Istanbul")
		if err != nil {
			return
		}

		accounted := people.Summary.GetPeopleCount() + file.InactiveCount + file.FilteredCount

		for _, warning := range people.Report.GetWarnings() {
			if strings.Contains(warning.GetMessage(), "left out") {
				accounted += warning.GetRowCount()
			}
		}

		require.NotEmpty(t, people.Entries)
		require.Equal(t, people.Report.GetRowCount(), accounted, "no row is dropped silently")
	})
}
