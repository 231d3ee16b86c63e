package server_test

import (
	"encoding/hex"
	"strings"
	"testing"

	"connectrpc.com/connect/v2"
	"github.com/stretchr/testify/require"
)

func TestALinksTokenNamesTheLocalPathThatItLeadsTo(t *testing.T) {
	f := newLinkFixture(t)
	tab := newBrowser(t, f.Server)

	for returnTo, wanted := range map[string]string{
		"/mail/2027-03-01?search=Ayse": "/mail/2027-03-01",
		"/mail#people":                 "/mail",
		"":                             "",
		"//other.example":              "",
		"/" + strings.Repeat("a", 600): "",
	} {
		token := f.link(tab, approverEmail, returnTo)
		secret, path, _ := strings.Cut(token, "_")

		require.Equal(t, hex.EncodeToString([]byte(wanted)), path, returnTo)
		requireReason(t, tab.click(secret+"_2f6b657973"), connect.CodeUnauthenticated, linkInvalid)
		require.NoError(t, tab.click(token))
	}
}
