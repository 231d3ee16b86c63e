package backup_test

import (
	"encoding/base64"
	"net/http"
	"regexp"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/dakik-dev/dakik/internal/mail/smtp/smtptest"
)

// pixel is a GIF file.
const pixel = "R0lGODlhAQABAIAAAAAAAP///yH5BAEAAAAALAAAAAABAAEAAAICRAEAOw=="

func TestOptOutLinksErasuresAndImagesOutlastARestore(t *testing.T) {
	t.Parallel()

	s := newHarness(t)
	s.call(mails+"UploadImage", `{"name": "logo", "content": %q}`, pixel)
	s.call(mails+"ErasePerson", `{"email": "can@example.org"}`)
	s.enableMail(`, "auto_approve": true, "body_format": "BODY_FORMAT_MARKDOWN", "body_template": "![Logo](logo) {{.Name}}"`)

	lastGreeting := func() smtptest.Mail {
		greetings := slices.DeleteFunc(s.mailbox.Mails(), func(mail smtptest.Mail) bool { return mail.To == "chief@example.org" })

		return greetings[len(greetings)-1]
	}
	nextDay := func() {
		s.advance(24 * time.Hour)
		s.advance(0)
	}

	s.advance(2 * time.Hour)
	require.Equal(t, []string{"ayse@example.org"}, s.greeted())

	link := regexp.MustCompile(`/opt-out/\S+`).FindString(lastGreeting().Text)
	require.NotEmpty(t, link)

	s.restoreAndResume(s.backUp())
	nextDay()
	require.Equal(t, []string{"ayse@example.org", "ayse@example.org"}, s.greeted(), "the erased person stays away")
	require.Equal(t, pixel, base64.StdEncoding.EncodeToString(lastGreeting().Images[0].Content))

	request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, s.URL+link, nil)
	require.NoError(t, err)

	response, err := s.HTTP.Do(request)
	require.NoError(t, err)
	require.NoError(t, response.Body.Close())
	require.Equal(t, http.StatusOK, response.StatusCode)

	nextDay()
	require.Len(t, s.greeted(), 2, "a link from before the restore has worked")
}
