package importfile

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"

	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/internal/spreadsheet"
)

// The columns of a location.
var (
	Latitude  = spreadsheet.Column{Name: "latitude", Aliases: []string{"lat", "enlem"}}
	Longitude = spreadsheet.Column{Name: "longitude", Aliases: []string{"lon", "lng", "long", "boylam"}}
)

var (
	// No coordinate reaches a thousand, so its one comma or point can only be the decimal mark.
	decimalDegrees = regexp.MustCompile(`^[+-]?\d{1,3}(\.\d+)?$`)
	plainDegrees   = strings.NewReplacer(",", ".", "−", "-")

	errHalfALocation = errors.New("a location needs both a latitude and a longitude; give both, or neither")
)

// Location reads the row's two cells. For a column that the file lacks, it keeps what old has.
func Location(row spreadsheet.Row, has func(column string) bool, old *automationv1.Location) *automationv1.Location {
	read := func(column string, limit, stored float64) (degrees float64, given bool) {
		if !has(column) {
			return stored, old != nil
		}

		return Parse(row, column, func(text string) (float64, error) { return parseDegrees(text, limit) }), !row.Empty(column)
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

// FormatLocation returns the two cells, which are empty for nil.
func FormatLocation(location *automationv1.Location) (latitude, longitude string) {
	if location == nil {
		return "", ""
	}

	return strconv.FormatFloat(location.GetLatitude(), 'f', -1, 64), strconv.FormatFloat(location.GetLongitude(), 'f', -1, 64)
}
