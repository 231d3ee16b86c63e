package smtp_test

import (
	"bytes"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dakik-dev/dakik/internal/mail"
	"github.com/dakik-dev/dakik/internal/mail/smtp/smtptest"
)

func arrivalOf(t *testing.T, message mail.Message) smtptest.Mail {
	t.Helper()

	server := smtptest.Start(t)
	require.Equal(t, accepted, send(t, sessionTo(t, server), message).Outcome)

	return server.Mails()[0]
}

func TestImagesGoWithTheHTML(t *testing.T) {
	logo, card := []byte("a"), bytes.Repeat([]byte("\x00\xff.\r\n"), 5700)

	message := testMessage()
	message.Text += "--=_alternative--\n"
	message.HTML += "\n--=_related--\n" + strings.Repeat("ğ", 2000)
	message.Images = []mail.Image{
		mail.NewImage("logo.1@dakik", "logo.png", "image/png", logo), mail.NewImage("card.2@dakik", "card.jpeg", "image/jpeg", card),
	}

	arrived := arrivalOf(t, message)
	assert.Equal(t, message.Text, arrived.Text)
	assert.Equal(t, message.HTML, arrived.HTML)
	assert.Equal(t, []smtptest.Image{
		{ContentID: "logo.1@dakik", ContentType: "image/png", Content: logo}, {ContentID: "card.2@dakik", ContentType: "image/jpeg", Content: card},
	}, arrived.Images)
	assert.Regexp(t, `(?s)multipart/alternative.*text/plain.*multipart/related; type="text/html".*text/html.*inline; filename="logo.png"`,
		string(arrived.Raw))

	for line := range strings.SplitSeq(string(arrived.Raw), "\r\n") {
		assert.LessOrEqual(t, len(line), 76, line)
	}
}

func TestTheOptOutLinkIsOneUnfoldedURL(t *testing.T) {
	token := strings.Repeat("t", 400)

	message := testMessage()
	message.ReplyTo, message.OptOutURL = "personel@example.org", "https://example.org/çık <a>\r\n?t="+token

	arrived := arrivalOf(t, message)
	assert.Contains(t, string(arrived.Raw), "\r\nList-Unsubscribe: <https://example.org/%C3%A7%C4%B1k%20%3Ca%3E%0D%0A?t="+token+">\r\n")
	assert.Equal(t, "List-Unsubscribe=One-Click", arrived.Header.Get("List-Unsubscribe-Post"))
	assert.Equal(t, "<personel@example.org>", arrived.Header.Get("Reply-To"))
}
