package format

import (
	"fmt"

	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
)

// Location writes a place as --location takes it, or nothing for nil.
func Location(location *automationv1.Location) string {
	return If(location != nil, fmt.Sprint(location.GetLatitude(), ",", location.GetLongitude()))
}
