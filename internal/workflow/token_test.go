package workflow

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func FuzzToken(f *testing.F) {
	f.Add("88.7")

	f.Fuzz(func(t *testing.T, text string) {
		parsed := parseToken(text)
		require.Equal(t, parsed, parseToken(parsed.String()))
	})
}
