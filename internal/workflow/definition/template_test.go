package definition

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestTemplates(t *testing.T) {
	t.Parallel()

	for source, wanted := range map[string]any{
		"${input.n}":                     4000001.0,
		"${[input.n > 1]}":               []any{true},
		"#${input.n} of ${int(2.5)}":     "#4000001 of 2",
		"${input.text}":                  "${input.n}",
		"$${input.n} costs $5":           "${input.n} costs $5",
		`${ {"}": 'a\'}'}["}"] }!`:       "a'}!",
		`${scheduled_at.getFullYear()}.`: "1.",
	} {
		compiled, err := compileTemplate(source)
		require.NoError(t, err, source)

		value, err := compiled.value(&Scope{Input: []byte(`{"n": 4000001, "text": "${input.n}"}`)})
		require.NoError(t, err, source)
		require.Equal(t, wanted, value.AsInterface(), source)
	}
}

func FuzzTemplate(f *testing.F) {
	f.Add(`a${input.n}$${b}${"}"}`)
	f.Add(`${"\`)

	f.Fuzz(func(t *testing.T, source string) {
		if compiled, err := compileTemplate(source); err == nil {
			require.Len(t, compiled.texts, len(compiled.expressions)+1)

			_, _ = compiled.value(&Scope{Input: []byte(`{"n": 1}`)})
		}

		escaped, err := compileTemplate(strings.ReplaceAll(source, "${", "$${"))
		require.NoError(t, err)
		require.Equal(t, []string{source}, escaped.texts)
	})
}
