package codec

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func FuzzPathAt(f *testing.F) {
	f.Add(`{"a": [1, {"b": "c"}], "d": {}}`, 1, 17)
	f.Add("]}\n[", 9, 9)

	f.Fuzz(func(t *testing.T, text string, line, column int) {
		offset := offsetOf([]byte(text), line%100, column%1000)
		require.LessOrEqual(t, offset, len(text))

		if path := pathAt([]byte(text), offset); path != "" {
			require.True(t, strings.ContainsAny(text, `["`), path)
		}
	})
}
