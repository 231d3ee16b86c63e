package page_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/internal/api/page"
)

func TestAPageEndsBeforeTheItemThatWouldMakeItTooLarge(t *testing.T) {
	for name, test := range map[string]struct {
		kibibytes []int
		fit       int
	}{
		"several large items": {[]int{1400, 1400, 1400}, 2},
		"a huge first item":   {[]int{5000, 1}, 1},
	} {
		wanted, err := page.Parse[int](&automationv1.ListJobsRequest{})
		require.NoError(t, err)

		items, next := page.Fill(wanted, test.kibibytes, func(size int) int { return size },
			func(size int) *automationv1.Job { return &automationv1.Job{Name: strings.Repeat("x", size<<10)} })

		require.Len(t, items, test.fit, name)
		require.NotEmpty(t, next, name)
	}
}
