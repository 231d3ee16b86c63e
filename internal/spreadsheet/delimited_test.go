package spreadsheet_test

import (
	"encoding/csv"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// Each case is a reason why the package splits text itself: encoding/csv gets it wrong with LazyQuotes, without, or both.
func TestTextThatEncodingCSVMisreadsOrRejects(t *testing.T) {
	for name, c := range map[string]struct{ rows, strict, lazy, expected string }{
		"an exported CRLF": {
			rows:   "a,\"'b\r\nc\"",
			strict: `[["a" "'b\nc"]]`, lazy: `[["a" "'b\nc"]]`, expected: "2: a|b\r\nc|",
		},
		"CR ends the lines": {
			rows:   "a,b\rc,d",
			strict: `[["a" "b\rc" "d"]]`, lazy: `[["a" "b\rc" "d"]]`, expected: "2: a|b|; 3: c|d|",
		},
		"a quote is not closed": {
			rows:   "a,\"b\nc,d",
			strict: "error", lazy: `[["a" "b\nc,d"]]`, expected: "BROKEN_QUOTES 2",
		},
		"a blank after a quote": {
			rows:   `"a" ,b`,
			strict: "error", lazy: `[["a\" ,b"]]`, expected: "2: a|b|",
		},
		"a quote inside a cell": {
			rows:   `="0040",5" pipe`,
			strict: "error", lazy: `[["=\"0040\"" "5\" pipe"]]`, expected: `2: 0040|5" pipe|`,
		},
	} {
		for lazy, expected := range map[bool]string{false: c.strict, true: c.lazy} {
			reader := csv.NewReader(strings.NewReader(c.rows))
			reader.LazyQuotes = lazy

			actual := "error"
			if records, err := reader.ReadAll(); err == nil {
				actual = fmt.Sprintf("%q", records)
			}

			require.Equal(t, expected, actual, name)
		}

		require.Equal(t, c.expected, strings.Join(outcome(t, upload("device_id,name\n"+c.rows), form), "; "), name)
	}
}
