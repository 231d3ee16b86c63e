package jobfile

import (
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/types/known/durationpb"

	"github.com/dakik-dev/dakik/internal/api/convert"
	"github.com/dakik-dev/dakik/internal/automation/importfile"
)

func FuzzWhatIsFormattedReadsBack(f *testing.F) {
	f.Add("farm", "north", int64(90*time.Minute))
	f.Add("{", "a=b, c", int64(time.Hour+time.Nanosecond))
	f.Add(`[\u0000`, " ;\n", int64(10*time.Minute))

	f.Fuzz(func(t *testing.T, first, second string, nanoseconds int64) {
		// No text may crash a reader, but only that which a request could carry is ever formatted.
		_, _ = importfile.ParseLabels(first)
		_, _ = parseDelays(first)
		_, _ = importfile.ParseZone(first)

		if !utf8.ValidString(first) || !utf8.ValidString(second) || strings.ContainsRune(first+second, 0) {
			return
		}

		labels, err := importfile.ParseLabels(importfile.FormatLabels(map[string]string{first: second, second + "2": first}))
		require.NoError(t, err)
		require.Equal(t, map[string]string{first: second, second + "2": first}, labels)

		codes, err := parseCodes(formatCodes([]string{first, second}))
		require.NoError(t, err)
		require.Equal(t, []string{first, second}, codes)

		duration, err := importfile.ParseDuration(convert.DurationText(durationpb.New(time.Duration(nanoseconds))))
		require.NoError(t, err)
		require.Equal(t, time.Duration(nanoseconds), duration.AsDuration())
	})
}
