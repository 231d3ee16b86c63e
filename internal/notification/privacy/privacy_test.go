package privacy_test

import (
	"encoding/hex"
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/dakik-dev/dakik/internal/notification/privacy"
)

const ali = "ali@kurum.example"

var secret, otherSecret = privacy.Secret("one installation"), privacy.Secret("another")

// Stored hashes and mailed links must work in every later release.
func TestHashesAndTokensKeepTheirForm(t *testing.T) {
	require.Equal(t, "1dce60da8e8fdc9c21d60226011326d8b384f4c625135afedd6270a22b853ef5", hex.EncodeToString(secret.Hash(ali)))
	require.NotEqual(t, secret.Hash(ali), otherSecret.Hash(ali))

	address, valid := secret.Address("D5HIJ5OLDRSBHQOHZKDROTINJGD22ZMCLCIQOUWC3VKZYT5MJ2QILIKDSS7VOX726ZCPKPNO")
	require.True(t, valid)
	require.Equal(t, ali, address)
}

func TestATokenOpensOnlyWholeAndWithItsSecret(t *testing.T) {
	token := secret.Token(ali)
	require.Regexp(t, `^[A-Z2-7]+$`, token)
	require.Equal(t, privacy.SampleToken, secret.Token(""))

	for _, bad := range []string{"", privacy.SampleToken, token[:len(token)-8], token[8:], token + "AAAAAAAA", otherSecret.Token(ali)} {
		_, valid := secret.Address(bad)
		require.False(t, valid, bad)
	}
}

func FuzzToken(f *testing.F) {
	f.Add(ali)
	f.Add("AAAAAAAA")

	f.Fuzz(func(t *testing.T, text string) {
		_, valid := secret.Address(text)
		require.False(t, valid)

		address, _ := secret.Address(secret.Token(text))
		require.Equal(t, text, address)
	})
}

func TestRedact(t *testing.T) {
	for text, want := range map[string]string{
		ali:                                      "(erased)",
		"ALI@Kurum.Example istedi":               "(erased) istedi",
		"Ask ali@kurum.example.":                 "Ask (erased).",
		"ali@kurum.example'ın eşi":               "(erased)'ın eşi",
		"'ali@kurum.example', _" + ali + "_":     "'(erased)', _(erased)_",
		"<" + ali + ">;" + ali:                   "<(erased)>;(erased)",
		"[yaz](mailto:" + ali + ")":              "[yaz](mailto:(erased))",
		"oidc/" + ali:                            "oidc/(erased)",
		"rfc822=" + ali:                          "rfc822=(erased)",
		"550 5.1.1 " + ali + "... User unknown":  "550 5.1.1 (erased)... User unknown",
		"veli@kurum.example, ali@kurum.example ": "veli@kurum.example, (erased) ",
	} {
		require.Equal(t, want, privacy.Redact(text, ali))
	}

	require.Equal(t, "to (erased)", privacy.Redact("to Ali@ÖRNEK.example", "ali@xn--rnek-4qa.example"))
}

func TestAnotherPersonsAddressIsNoMention(t *testing.T) {
	for _, text := range []string{
		"", "@", "ali@", "cemali@kurum.example", "m.ali@kurum.example", "o'ali@kurum.example", "r&ali@kurum.example", "şali@kurum.example",
		"ali@kurum.example.org", "ali@kurum.examples", "ali@kurum.example-2.org", "ali@alt.kurum.example",
	} {
		require.False(t, privacy.Mentions(text, ali), text)
	}
}

func TestRedactJSONReadsEscapesAndKeepsTheRest(t *testing.T) {
	const document = `{"body": "Sorular:\nnur@kurum.example", "other": "\nur@kurum.example \"", "id": 9007199254740993}`

	redacted := privacy.RedactJSON(document, "nur@kurum.example")
	require.JSONEq(t, strings.Replace(document, `\nnur@kurum.example`, `\n(erased)`, 1), redacted)
	require.Contains(t, redacted, "9007199254740993")
}

func FuzzRedact(f *testing.F) {
	f.Add("Ask\n", `\"`)
	f.Add("ali@", "ali@kurum.example")

	f.Fuzz(func(t *testing.T, before, after string) {
		text := strings.ToValidUTF8(before+" "+ali+" "+after, "?")
		require.Contains(t, privacy.Redact(text, ali), " "+privacy.Placeholder+" ")

		document, err := json.Marshal(text)
		require.NoError(t, err)

		var redacted string

		require.NoError(t, json.Unmarshal([]byte(privacy.RedactJSON(string(document), ali)), &redacted))
		require.Equal(t, privacy.Redact(text, ali), redacted)
	})
}
