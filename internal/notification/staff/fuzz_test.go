package staff_test

import (
	"encoding/json"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/require"

	"github.com/dakik-dev/dakik/internal/notification/staff"
)

func FuzzLink(f *testing.F) {
	f.Add(`</a,b>; title="x, \"y\"; rel=next"; rel=prev, <c>; REL="last next"`)
	f.Add(`<a>; rel=prev`)
	f.Add(`<a; rel="`)

	f.Fuzz(func(t *testing.T, header string) {
		target, found, err := staff.NextLink(header)

		switch {
		case err != nil:
			require.False(t, found)
		case found:
			require.Contains(t, header, "<"+target+">")
		default:
			// What was read to its end cannot hide a link that follows.
			target, _, err = staff.NextLink(header + `, <more>; rel="next"`)
			require.NoError(t, err)
			require.Equal(t, "more", target)
		}
	})
}

func FuzzPage(f *testing.F) {
	f.Add(`{"data": [{"name": "Ayşe", "contact": {"mail": "a@example.org"}, "unit": 1e999}, {}]}`)
	f.Add(`{"data": [null]}`)
	f.Add("\uFEFF" + `{"data": []} x`)

	client, err := staff.New(staff.Config{
		URL: "http://127.0.0.1/{date}", ListPath: "data", Fields: map[string]string{"email": "contact.mail"},
	})
	require.NoError(f, err)

	f.Fuzz(func(t *testing.T, body string) {
		people, err := client.ReadPage([]byte(body))
		if err != nil {
			return
		}

		var (
			page  map[string]json.RawMessage
			items []json.RawMessage
		)

		require.NoError(t, json.Unmarshal([]byte(strings.TrimSpace(strings.TrimPrefix(body, "\uFEFF"))), &page))
		require.NoError(t, json.Unmarshal(page["data"], &items))
		require.NotNil(t, items)
		require.Len(t, people, len(items))

		for _, who := range people {
			require.True(t, utf8.ValidString(who.Name+who.Email+who.Title+who.Unit))
		}
	})
}
