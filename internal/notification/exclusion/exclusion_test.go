package exclusion_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/dakik-dev/dakik/internal/list"
	"github.com/dakik-dev/dakik/internal/notification/exclusion"
	"github.com/dakik-dev/dakik/internal/notification/person"
)

var rules = exclusion.Rules{
	Blocklist:      map[string]bool{"blocked@example.org": true, "blocked@other.example": true},
	AllowedDomains: []string{"example.org", "*.school.example"},
}

func TestTheFirstRuleThatMatchesExcludes(t *testing.T) {
	for name, test := range map[string]struct {
		emails []string
		want   []exclusion.Reason
	}{
		"an allowed domain":         {[]string{"a@example.org", "b@example.org"}, []exclusion.Reason{exclusion.None, exclusion.None}},
		"a subdomain of a wildcard": {[]string{"a@law.school.example"}, []exclusion.Reason{exclusion.None}},
		"blank, twice":              {[]string{"", " \u200b"}, []exclusion.Reason{exclusion.NoEmail, exclusion.NoEmail}},
		"invalid, twice":            {[]string{"ışık@example.org", "ışık@example.org"}, []exclusion.Reason{exclusion.InvalidAddress, exclusion.InvalidAddress}},
		"two addresses in one":      {[]string{"a@example.org; b@example.org"}, []exclusion.Reason{exclusion.InvalidAddress}},
		"blocked in any spelling":   {[]string{"B <BLOCKED@example.org>"}, []exclusion.Reason{exclusion.Blocklisted}},
		"blocked before external":   {[]string{"blocked@other.example"}, []exclusion.Reason{exclusion.Blocklisted}},
		"blocked before duplicate":  {[]string{"blocked@example.org", "blocked@example.org"}, []exclusion.Reason{exclusion.Blocklisted, exclusion.Blocklisted}},
		"a subdomain of a domain":   {[]string{"a@law.example.org"}, []exclusion.Reason{exclusion.ExternalAddress}},
		"the parent of a wildcard":  {[]string{"a@school.example"}, []exclusion.Reason{exclusion.ExternalAddress}},
		"a domain that ends alike":  {[]string{"a@notexample.org"}, []exclusion.Reason{exclusion.ExternalAddress}},
		"external before duplicate": {[]string{"a@other.example", "a@other.example"}, []exclusion.Reason{exclusion.ExternalAddress, exclusion.ExternalAddress}},
		"duplicate in any spelling": {[]string{"a@example.org", " A@Example.org"}, []exclusion.Reason{exclusion.None, exclusion.Duplicate}},
	} {
		t.Run(name, func(t *testing.T) {
			entries := rules.Apply(list.Map(test.emails, func(email string) person.Person { return person.Person{Email: email} }))

			require.Equal(t, test.want, list.Map(entries, func(entry exclusion.Entry) exclusion.Reason { return entry.Reason }))
		})
	}
}

func TestAnEntryIsSanitisedAndKeepsAnInvalidAddress(t *testing.T) {
	entries := rules.Apply([]person.Person{
		{Name: "Ali\r\n Veli", Email: "Ali <ALI@example.org>", Unit: strings.Repeat("ş", 201)},
		{Name: "Can", Email: "Can at\texample.org"},
	})

	require.Equal(t, []exclusion.Entry{
		{Person: person.Person{Name: "Ali Veli", Email: "ali@example.org", Unit: strings.Repeat("ş", 200)}},
		{Person: person.Person{Name: "Can", Email: "Can at example.org"}, Reason: exclusion.InvalidAddress},
	}, entries)
}

func TestOnlyRealMailExcludesTheDayOfADryRun(t *testing.T) {
	require.True(t, exclusion.ExcludesDay(true, true))
	require.False(t, exclusion.ExcludesDay(true, false))
	require.False(t, exclusion.ExcludesDay(false, true))
}
