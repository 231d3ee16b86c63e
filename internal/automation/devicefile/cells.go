package devicefile

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/internal/automation/importfile"
	"github.com/dakik-dev/dakik/internal/list"
	"github.com/dakik-dev/dakik/internal/spreadsheet"
)

var (
	// retiredWords are fewer than those of Row.Bool, to which "aktif" and "on" are a yes.
	retiredWords = spreadsheet.NewKeywords(
		[]string{"yes", "true", "1", "y", "evet", "e", "doğru"},
		[]string{"no", "false", "0", "n", "hayır", "h", "yanlış"},
	)

	// No coordinate reaches a thousand, so its one comma or point can only be the decimal mark.
	decimalDegrees = regexp.MustCompile(`^[+-]?\d{1,3}(\.\d+)?$`)
	plainDegrees   = strings.NewReplacer(",", ".", "−", "-")

	errHalfALocation = errors.New("a location needs both a latitude and a longitude; give both, or neither")
)

// Row returns a device's cells in an export.
func Row(device *automationv1.Device) []spreadsheet.Value {
	return list.Map(formatRow(device), spreadsheet.Text)
}

// formatRow returns the cells from which applyRow would read the same device.
func formatRow(device *automationv1.Device) []string {
	var latitude, longitude string

	if location := device.GetLocation(); location != nil {
		latitude, longitude = formatDegrees(location.GetLatitude()), formatDegrees(location.GetLongitude())
	}

	return []string{
		device.GetId(), device.GetName(), importfile.FormatLabels(device.GetLabels()), device.GetAddress(), device.GetTimezone(),
		latitude, longitude, strconv.FormatBool(device.GetRetired()),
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

	wanted.Labels, wanted.Location = p.labels(row, wanted.GetLabels()), p.location(row, wanted.GetLocation())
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

func (p *Plan) location(row spreadsheet.Row, old *automationv1.Location) *automationv1.Location {
	read := func(column string, limit, stored float64) (degrees float64, given bool) {
		if !p.file.Has(column) {
			return stored, old != nil
		}

		return importfile.Parse(row, column, func(text string) (float64, error) { return parseDegrees(text, limit) }), !row.Empty(column)
	}

	latitude, hasLatitude := read("latitude", 90, old.GetLatitude())
	longitude, hasLongitude := read("longitude", 180, old.GetLongitude())

	switch {
	case hasLatitude && hasLongitude:
		return &automationv1.Location{Latitude: latitude, Longitude: longitude}
	case hasLatitude:
		row.Refuse("longitude", errHalfALocation)
	case hasLongitude:
		row.Refuse("latitude", errHalfALocation)
	}

	return nil
}

func parseDegrees(text string, limit float64) (float64, error) {
	text = plainDegrees.Replace(strings.TrimSpace(strings.TrimSuffix(text, "°")))

	degrees, err := strconv.ParseFloat(text, 64)
	if err != nil || !decimalDegrees.MatchString(text) || math.Abs(degrees) > limit {
		return 0, fmt.Errorf("write degrees from -%g to %g with one decimal mark, as in 38.4192 or 38,4192", limit, limit)
	}

	return degrees, nil
}

func formatDegrees(degrees float64) string {
	return strconv.FormatFloat(degrees, 'f', -1, 64)
}
