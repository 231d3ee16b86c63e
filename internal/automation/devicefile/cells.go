package devicefile

import (
	"fmt"
	"maps"
	"slices"
	"strconv"

	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/internal/api/convert"
	"github.com/dakik-dev/dakik/internal/automation/importfile"
	"github.com/dakik-dev/dakik/internal/list"
	"github.com/dakik-dev/dakik/internal/spreadsheet"
)

// retiredWords are fewer than those of Row.Bool, to which "aktif" and "on" are a yes.
var retiredWords = spreadsheet.NewKeywords(
	[]string{"yes", "true", "1", "y", "evet", "e", "doğru"},
	[]string{"no", "false", "0", "n", "hayır", "h", "yanlış"},
)

// Row returns a device's cells in an export.
func Row(device *automationv1.Device) []spreadsheet.Value {
	return list.Map(formatRow(device), spreadsheet.Text)
}

// formatRow returns the cells from which applyRow would read the same device.
func formatRow(device *automationv1.Device) []string {
	latitude, longitude := importfile.FormatLocation(device.GetLocation())

	return []string{
		device.GetId(), device.GetName(), importfile.FormatLabels(device.GetLabels()), device.GetAddress(), device.GetTimezone(),
		latitude, longitude, strconv.FormatBool(device.GetRetired()), convert.DurationText(device.GetMaxSilence()),
	}
}

// applyRow writes a row over a device, as an update mask of the file's columns would: a column that the file lacks
// leaves its field alone, and an empty cell unsets it. It notes on the row what it cannot read.
func (p *Plan) applyRow(row spreadsheet.Row, wanted *automationv1.Device) {
	if p.file.Has("name") {
		wanted.Name = row.Text("name")
	}

	if p.file.Has("address") {
		wanted.Address = row.ID("address")
	}

	if p.file.Has("timezone") {
		wanted.Timezone = importfile.Parse(row, "timezone", importfile.ParseZone)
	}

	if p.file.Has("retired") {
		wanted.Retired = row.Keyword("retired", retiredWords) == "yes"
	}

	if p.file.Has("max_silence") {
		wanted.MaxSilence = importfile.Parse(row, "max_silence", importfile.ParseDuration)
	}

	wanted.Labels, wanted.Location = p.labels(row, wanted.GetLabels()), importfile.Location(row, p.file.Has, wanted.GetLocation())
}

// labels lets the column "labels" replace them all, and a label's own column only that one.
func (p *Plan) labels(row spreadsheet.Row, old map[string]string) map[string]string {
	labels, listed := map[string]string{}, importfile.Parse(row, "labels", importfile.ParseLabels)

	if maps.Copy(labels, listed); !p.file.Has("labels") {
		maps.Copy(labels, old)
	}

	for _, key := range slices.Sorted(maps.Keys(listed)) {
		if err := p.fleet.checkSpelling(key, spelt{listed[key], row.Text("id"), listed[key] == old[key]}); err != nil {
			row.Refuse("labels", err)
		}
	}

	for _, header := range p.file.labelKeys {
		column, key := labelPrefix+header, p.fleet.keySpelling(header)
		value := row.TextUpTo(column, maxLabelValue)
		misspelt := p.fleet.checkSpelling(key, spelt{value: value, deviceID: row.Text("id")})

		switch other, isListed := listed[key]; {
		case misspelt != nil:
			row.Refuse(column, misspelt)
		case isListed && value != "" && value != other:
			row.Refuse(column, fmt.Errorf("the column labels says %s=%s; give the label in only one of the two", key, other))
		case value != "":
			labels[key] = value
		case !isListed:
			delete(labels, key)
		}
	}

	return labels
}
