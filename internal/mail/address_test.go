package mail_test

import (
	"encoding/json"
	netmail "net/mail"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/dakik-dev/dakik/internal/mail"
)

func TestTheAddressCasesAreNormalised(t *testing.T) {
	t.Parallel()

	file, err := os.ReadFile("testdata/addresses.jsonl")
	require.NoError(t, err)
	require.NotEmpty(t, file)

	for line := range strings.Lines(string(file)) {
		var test struct{ Input, Normalised string }

		require.NoError(t, json.Unmarshal([]byte(line), &test))

		normalised, err := mail.NormalizeAddress(test.Input)
		require.Equal(t, test.Normalised, normalised, test.Input)
		require.Equal(t, test.Normalised == "", err != nil, test.Input)
	}
}

func TestAddressesAsPeopleTypeThem(t *testing.T) {
	t.Parallel()

	for typed, wanted := range map[string]string{
		"Kaya, Ayşe <Ayse@Kurum.Example>;":          "ayse@kurum.example",
		`"ayse@kurum.example" <ayse@kurum.example>`: "ayse@kurum.example",
		"Ayse@kurum.example <ayse@kurum.example>":   "ayse@kurum.example",
		"<ayse@kurum.example>":                      "ayse@kurum.example",
		"mailto:ayse@kurum.example":                 "ayse@kurum.example",
		"\ufeffayse@kurum.example\r\n":              "ayse@kurum.example",
		"ayse@ÖRNEK.example":                        "ayse@xn--rnek-4qa.example",
		"ayse@XN--RNEK-4QA.example":                 "ayse@xn--rnek-4qa.example",
		"AYSE@BİLGİ.EXAMPLE.ORG":                    "ayse@bilgi.example.org",
		"ALİ@BI\u0307LGI\u0307.example":             "ali@bilgi.example",
		"ali\u0307@bi\u0307lgi\u0307.example":       "ali@bilgi.example",
		"ali@ışık.example":                          "ali@xn--k-ekaa7p.example",
		"o'neil@kurum.example":                      "o'neil@kurum.example",

		"Ali <ali@kurum.example>, Veli <veli@kurum.example>": "",
		"ali@kurum.example <veli@kurum.example>":             "",
		"ayse@bılgı.example":                                 "",
		"ısık@bilgi.example":                                 "",
		"ali@\xf6rnek.example":                               "",
		"ali veli@kurum.example":                             "",
		"ali..veli@kurum.example":                            "",
		`"ali"@kurum.example`:                                "",
		"\u212aaya@kurum.example":                            "",
		"ali%disari.example@kurum.example":                   "",
		"ali@kurum.example (Ali)":                            "",
		"ali@kurum..example":                                 "",
		"ali@kurum,example":                                  "",
		"ali@kurum.example.":                                 "",
		"ali@[192.0.2.1]":                                    "",
		"ali@kurum":                                          "",
		"ali@":                                               "",
		"@kurum.example":                                     "",
		strings.Repeat("a", 65) + "@kurum.example":           "",
	} {
		normalised, err := mail.NormalizeAddress(typed)
		require.Equal(t, wanted, normalised, typed)
		require.Equal(t, wanted == "", err != nil, typed)
	}
}

func TestAnAllowedDomainInTurkishCapitals(t *testing.T) {
	t.Parallel()

	domain, err := mail.NormalizeAllowedDomain("*.BİLGİ.EXAMPLE")
	require.NoError(t, err)
	require.Equal(t, "*.bilgi.example", domain)

	_, err = mail.NormalizeAllowedDomain("bılgı.example")
	require.ErrorIs(t, err, mail.ErrDotlessI)
}

func FuzzNormalizeAddress(f *testing.F) {
	f.Add("Ali Veli <Ali@örnek.example>; ")
	f.Add("ali@kurum.example\r\nBcc: x")

	f.Fuzz(func(t *testing.T, text string) {
		normalised, err := mail.NormalizeAddress(text)
		if err != nil {
			return
		}

		require.Regexp(t, `^[!-?[-~]+@[a-z0-9.-]+$`, normalised, "the tables' CHECK")

		parsed, err := netmail.ParseAddress(normalised)
		require.NoError(t, err)
		require.Equal(t, &mail.Address{Address: normalised}, parsed)

		again, err := mail.NormalizeAddress(normalised)
		require.NoError(t, err)
		require.Equal(t, normalised, again)
	})
}
