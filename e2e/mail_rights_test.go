//go:build e2e

package e2e

import (
	"bytes"
	"fmt"
	"image"
	"image/png"
	"net/http"
	"net/mail"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	notificationv1 "github.com/dakik-dev/dakik/gen/dakik/notification/v1"
)

func saveFile(t *testing.T, content string) string {
	t.Helper()

	path := filepath.Join(t.TempDir(), "file")
	require.NoError(t, os.WriteFile(path, []byte(content), 0o600))

	return path
}

func TestADesignedGreetingArrivesWholeAndItsLinkOptsOut(t *testing.T) {
	t.Parallel()

	var logo bytes.Buffer

	require.NoError(t, png.Encode(&logo, image.NewGray(image.Rect(0, 0, 120, 40))))

	mailbox, today, address := startMailpit(t), newDay(t, 2), freeAddress(t)
	only := launchServer(t, today.flags(withoutTLS(mailbox.address), "--data-dir", t.TempDir(), "--listen", address, "--public-url", "http://"+address)...).ready()

	today.command(only, adminKey, "image", "add", "logo", saveFile(t, logo.String()))
	today.command(only, adminKey, "set", "--body-format", "markdown", "--body-template", saveFile(t, "![Logomuz](logo)\n\nSayın **{{.Name}}**,"),
		"--sender-name", "Rektörlük", "--reply-to", "rektor@yonetim.example")
	today.begin(only)

	greeting := mailbox.open("Şükrüoğlu 002")
	require.Equal(t, mail.Address{Name: "Rektörlük", Address: approver}, greeting.From)
	require.Equal(t, []mail.Address{{Address: "rektor@yonetim.example"}}, greeting.ReplyTo)
	require.Contains(t, greeting.Text, "Sayın Çağrı İnce Şükrüoğlu 002,")
	require.Regexp(t, "<strong[^>]*>Çağrı İnce Şükrüoğlu 002</strong>", greeting.HTML)

	require.Len(t, greeting.Inline, 1)
	require.Contains(t, greeting.HTML, `src="cid:`+greeting.Inline[0].ContentID+`"`)

	_, shown := fetch(t, mailbox.api+"/message/"+greeting.ID+"/part/"+greeting.Inline[0].PartID)
	require.Equal(t, logo.Bytes(), shown)

	link := regexp.MustCompile(regexp.QuoteMeta(only.url) + `/\S+`).FindString(greeting.Text)
	require.Contains(t, greeting.HTML, `href="`+link+`"`)
	require.Equal(t, []string{link}, greeting.ListUnsubscribe.Links)
	require.Equal(t, "List-Unsubscribe=One-Click", greeting.ListUnsubscribe.HeaderPost)

	// A mail scanner opens the link.
	status, page := fetch(t, link)
	require.Equal(t, http.StatusOK, status)
	require.Contains(t, string(page), `<form method="post">`)
	require.NotContains(t, today.command(only, adminKey, "blocklist", "list"), "calisan")

	// A mail program does as RFC 8058 says.
	request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, link, strings.NewReader(greeting.ListUnsubscribe.HeaderPost))
	require.NoError(t, err)
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")

	response, err := http.DefaultClient.Do(request)
	require.NoError(t, err)
	require.NoError(t, response.Body.Close())
	require.Equal(t, http.StatusOK, response.StatusCode)

	require.Regexp(t, `^ID.*\n\d+ +calisan2@sirket.example .* opted out[^\n]*\n$`, today.command(only, adminKey, "blocklist", "list"))
	require.Equal(t, 2, today.requireSentOnce(mailbox.mails, only).greeted)
	require.NotContains(t, only.printed(), strings.TrimPrefix(link, only.url), "the log has no token")
}

func TestAfterAnErasureADumpHoldsNeitherTheAddressNorTheName(t *testing.T) {
	t.Parallel()

	const address, name = "calisan2@sirket.example", "Çağrı İnce Şükrüoğlu 002"

	_, newest := postgresBins(t)
	database, mailbox, today := startCluster(t, newest), startMailpit(t), newDay(t, 3)
	only := launchServer(t, today.flags(withoutTLS(mailbox.address), "--database-url", urlOf(database))...).ready()
	roster := saveFile(t, "name,email,date\n"+name+","+address+",1990-03-01\nBaşka Biri,biri@sirket.example,1990-03-02\n")

	// The person is on the roster, on a day and on the blocklist, and has been an approver.
	today.command(only, adminKey, "roster", "import", roster)
	today.command(only, adminKey, "approver", "add", address)
	today.begin(only)
	before := today.await(only, notificationv1.RunStatus_RUN_STATUS_SENT).GetCounts()
	today.command(only, adminKey, "blocklist", "add", address, "--note", name+" istemiyor")

	// A dump writes bytea in hexadecimal, where a search for text would not find it.
	stored := func() (found []string) {
		dump, err := database.command("pg_dump", urlOf(database)).Output()
		require.NoError(t, err)
		require.Contains(t, string(dump), "calisan3@sirket.example")

		for _, text := range []string{address, name} {
			if bytes.Contains(dump, []byte(text)) || bytes.Contains(dump, fmt.Appendf(nil, "%x", text)) {
				found = append(found, text)
			}
		}

		return found
	}

	require.Equal(t, []string{address, name}, stored())

	today.command(only, adminKey, "person", "erase", address, "--yes")
	require.Empty(t, stored())
	require.Equal(t, before.String(), today.await(only, notificationv1.RunStatus_RUN_STATUS_SENT).GetCounts().String())

	require.Contains(t, today.command(only, adminKey, "roster", "import", roster), "has been erased")
	require.Empty(t, stored())
}
