package devicefile_test

import (
	"fmt"
	"math"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"

	apiv1 "github.com/dakik-dev/dakik/gen/dakik/api/v1"
	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/internal/automation/devicedef"
	"github.com/dakik-dev/dakik/internal/automation/devicefile"
	"github.com/dakik-dev/dakik/internal/spreadsheet"
)

// stored is the fleet that every file is imported into.
var stored = []*devicedef.Device{
	{ID: "0017", Address: "0040"},
	{ID: "4000000110817012", Address: "4000000110817012"},
	{ID: "well", Address: "A1", Labels: map[string]string{"Farm": "north", "crop": "fig"}, Latitude: new(38.5), Longitude: new(27.5)},
}

func csv(lines ...string) *apiv1.Upload {
	return &apiv1.Upload{Content: []byte(strings.Join(lines, "\n"))}
}

// plan returns the devices that an upload would write.
func plan(t *testing.T, upload *apiv1.Upload) (devices []*devicedef.Device, err error) {
	t.Helper()

	file, err := devicefile.Read(t.Context(), upload)
	if err != nil {
		return nil, err
	}

	planned := devicefile.NewPlan(file, nil)

	for _, device := range stored {
		planned.AddStored(device)
	}

	for row := range file.Rows() {
		planned.AddRow(row, time.Time{})
	}

	for _, change := range planned.Changes() {
		devices = append(devices, change.New)
	}

	return devices, file.Err()
}

func one(t *testing.T, upload *apiv1.Upload) *devicedef.Device {
	t.Helper()

	devices, err := plan(t, upload)
	require.NoError(t, err)
	require.Len(t, devices, 1)

	return devices[0]
}

func workbook(t *testing.T, rows ...[]any) *apiv1.Upload {
	t.Helper()

	book := excelize.NewFile()
	for i, row := range rows {
		require.NoError(t, book.SetSheetRow("Sheet1", fmt.Sprint("A", i+1), &row))
	}

	content, err := book.WriteToBuffer()
	require.NoError(t, err)

	return &apiv1.Upload{Content: content.Bytes()}
}

func TestATurkishOperatorsSheet(t *testing.T) {
	header := []any{"Sıra No", "CİHAZ NO", "Adı", "Adres", "Saat Dilimi", "Enlem", "Boylam", "Hizmet Dışı", "ÇİFTLİK", "Kuyu No", "Açıklama"}

	for _, upload := range []*apiv1.Upload{
		workbook(t, []any{"Cihaz listesi"}, header, []any{1, "p1", "Işıklı", "00A7", "europe/istanbul", 38.4192, -27.128, false, "Kuzey", 7, "yeni"}),
		csv("Sıra No;CİHAZ NO;Adı;Adres;Saat Dilimi;Enlem;Boylam;Hizmet Dışı;ÇİFTLİK;Kuyu No;Açıklama",
			"1;p1;Işıklı;00A7;europe/istanbul;38,4192;-27,128;hayır;Kuzey;7;yeni"),
	} {
		require.Equal(t, &devicedef.Device{
			ID: "p1", Name: "Işıklı", Address: "00A7", Timezone: "Europe/Istanbul", Latitude: new(38.4192), Longitude: new(-27.128),
			Labels: map[string]string{"çiftlik": "Kuzey", "kuyu no": "7"}, Version: 1,
		}, one(t, upload))
	}
}

func TestValuesThatDifferInPunctuationAreNotOneSpelling(t *testing.T) {
	devices, err := plan(t, csv("id,plot", "p,A1.12", "q,A11.2"))
	require.NoError(t, err)
	require.Len(t, devices, 2)
}

func TestColumnsOfLabels(t *testing.T) {
	for _, c := range []struct {
		file    string
		mapping map[string]string
		want    map[string]string
	}{
		{file: "id,well\nwell,w07", want: map[string]string{"Farm": "north", "crop": "fig", "well": "w07"}},
		{file: "id,crop\nwell,Fig", want: map[string]string{"Farm": "north", "crop": "Fig"}},
		{file: "id,crop\nwell,", want: map[string]string{"Farm": "north"}},
		{file: "id,labels\nwell,a=b", want: map[string]string{"a": "b"}},
		{file: "id,labels,a,c\nwell,a=b,,d", want: map[string]string{"a": "b", "c": "d"}},
		{file: "id,FARM\nnew,south", want: map[string]string{"Farm": "south"}},
		{file: "id,label:name,name\nnew,a,b", want: map[string]string{"name": "a"}},
		{file: "id,Ürün,Owner\nnew,fig,Can", mapping: map[string]string{"label:crop": "Ürün", "label:owner": ""}, want: map[string]string{"crop": "fig"}},
		{file: "id,Adres\nnew,Bornova", mapping: map[string]string{"address": ""}, want: map[string]string{}},
	} {
		upload := csv(c.file)
		upload.Columns = c.mapping

		require.Equal(t, c.want, one(t, upload).Labels, c.file)
	}
}

func TestAColumnThatIsMissingLeavesItsFieldAlone(t *testing.T) {
	moved := one(t, csv("id,lat", "well,39°"))
	require.Equal(t, []any{39.0, 27.5, "A1"}, []any{*moved.Latitude, *moved.Longitude, moved.Address})

	cleared := one(t, csv("id,lat,lon,address", "well,,,"))
	require.Nil(t, cleared.Latitude)
	require.Equal(t, "well", cleared.Address)
}

func TestWhatCannotBeReadRightIsRefused(t *testing.T) {
	for file, want := range map[string]string{
		"id;lat;lon\np;38.419.200;27":             `row 2, column latitude ("38.419.200")`,
		"id;lat;lon\np;38;27128":                  "degrees from -180 to 180",
		"id;lat;lon\np;38,4;NaN":                  "column longitude",
		"id;lat;lon\np;38,4;":                     "needs both",
		"id,lat,lon\np,38,4192,27,1287":           "more cells than the header",
		"id;name\n4,00000E+15;x":                  "made a number of the id",
		"id;address\np;4,00000E+15":               "made a number of the id",
		"id,name\n17,x":                           "would double device 0017",
		"id,name\n4000000110817010,x":             "would double device 4000000110817012",
		"id,name\nWELL,x":                         "would double device well",
		"id,address\n0017,40":                     "the present address, 0040,",
		"id,name\np,x\nq,y\np,z":                  `row 4, column id ("p"): it repeats another row: row 2`,
		"id,address\np,B\nq,B":                    `row 2: p and q would both have the address "B"`,
		"id,address\np,q\nq,":                     `row 2: p and q would both have the address "q"`,
		"id,address\np,A1":                        "device well has the address",
		"id,name\nA1,x":                           "device well has the address",
		"id,address\np,Bornova Mah.":              "row 2, column address",
		"id,name\npompa ş,x":                      "row 2, column id",
		"id,area\np,5\nToplam,5":                  "a row of totals",
		"id,well\np,w07\nq,W07":                   "p has well=w07",
		"id,farm\np,Güney\nq,Guney":               "p has Farm=Güney",
		"id,site\np,ŞİŞLİ\nq,sisli":               "p has site=ŞİŞLİ",
		"id,crop\np,fıg":                          "well has crop=fig",
		"id,labels\np,crop=fíg":                   "well has crop=fig",
		"id,labels\np,crop=fıg\nwell,crop=fig":    "p has crop=fıg",
		"id,crop\np,FİG":                          "well has crop=fig",
		"id,name\n,x":                             "the cell is empty",
		"id,timezone\np,Istanbul":                 "not a known time zone",
		"id,retired\nwell,aktif":                  "not one of yes, no",
		"id,labels,crop\np,crop=fig,peach":        "the column labels says crop=fig",
		"id,Farm,farm\np,a,b":                     "could each be label:farm",
		"id,owner\np," + strings.Repeat("x", 129): "column label:owner",
	} {
		_, err := plan(t, csv(file))
		require.ErrorContains(t, err, want, file)
	}

	_, err := plan(t, workbook(t, []any{"id", "address"}, []any{"p", 4000000110817012}))
	require.ErrorContains(t, err, "made a number of the id")

	headers := []string{"id"}
	for i := range 100 {
		headers = append(headers, fmt.Sprint("c", i))
	}

	wide := strings.Join(headers, ",")

	_, err = plan(t, csv(wide, "p"))
	require.ErrorContains(t, err, "has 100 columns of labels")
}

func TestALookalikeIsAnotherDeviceIfBothHaveARow(t *testing.T) {
	require.Equal(t, "17", one(t, csv("id", "17", "0017")).ID)
}

func FuzzALocationReadsBack(f *testing.F) {
	f.Add("id;lat;lon;farm\np;38,4;27,1;north", 38.4192, -27.128)
	f.Add("id,label:,#\np,,", math.SmallestNonzeroFloat64, 180.0)

	f.Fuzz(func(t *testing.T, text string, latitude, longitude float64) {
		if _, _ = plan(t, csv(text)); !(math.Abs(latitude) <= 90 && math.Abs(longitude) <= 180) {
			return
		}

		upload := &apiv1.Upload{}
		file := spreadsheet.NewWriter(apiv1.Separator_SEPARATOR_SEMICOLON, devicefile.Form.Names(), func(chunk []byte) error {
			upload.Content = append(upload.Content, chunk...)

			return nil
		})

		require.NoError(t, file.Write(devicefile.Row(&automationv1.Device{Id: "p", Location: &automationv1.Location{Latitude: latitude, Longitude: longitude}})...))
		require.NoError(t, file.Flush())

		read := one(t, upload)
		require.Equal(t, []float64{latitude, longitude}, []float64{*read.Latitude, *read.Longitude})
	})
}

func TestMaxSilenceNeedsItsUnit(t *testing.T) {
	for file, want := range map[string]time.Duration{
		"id,Max Silence\np,1h30m":      90 * time.Minute,
		"Cihaz;SESSİZLİK SINIRI\np;2d": 48 * time.Hour,
		"id,max_silence\np,":           0,
	} {
		device := one(t, csv(file))
		require.Equal(t, want, device.MaxSilence, file)
		require.Empty(t, device.Labels, file)
	}

	for _, cell := range []string{"60", "01:00", "500ms", "-1h", "400d"} {
		_, err := plan(t, csv("id,max_silence", "p,"+cell))
		require.ErrorContains(t, err, "max_silence", cell)
	}
}
