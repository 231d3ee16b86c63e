package volume_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/dakik-dev/dakik/internal/notification/volume"
)

func TestWhichDaysAreUnusual(t *testing.T) {
	for name, test := range map[string]struct {
		people  int32
		history []volume.Day
		unusual bool
	}{
		"fifty, with no history":          {50, nil, false},
		"more, with no history":           {51, nil, true},
		"five times the largest":          {100, []volume.Day{{People: 3}, {People: 20}}, false},
		"over five times":                 {101, []volume.Day{{People: 3}, {People: 20}}, true},
		"the second day of a fault":       {4000, []volume.Day{{People: 4000, UnusuallyLarge: true}}, true},
		"after a person approved as many": {4000, []volume.Day{{People: 4000, UnusuallyLarge: true, Approved: true}}, false},
	} {
		assert.Equal(t, test.unusual, volume.IsUnusual(test.people, test.history), name)
	}
}

func TestWhichLossesAreTooMany(t *testing.T) {
	for loss, tooMany := range map[[2]int]bool{{1, 1}: false, {2, 2}: true, {2, 3}: false, {3, 6}: false, {3, 5}: true} {
		assert.Equal(t, tooMany, volume.LosesTooMany(loss[0], loss[1]), loss)
	}
}
