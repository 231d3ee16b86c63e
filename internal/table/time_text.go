package table

import "time"

// TimeText is what Time writes, for showing a value as an export would.
func TimeText(value time.Time, zone *time.Location) string {
	return Time(&value, zone).written
}
