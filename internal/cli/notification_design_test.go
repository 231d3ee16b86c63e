package cli

import (
	"bytes"
	"image"
	"image/png"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestAMarkdownGreetingWithALogo(t *testing.T) {
	t.Parallel()

	s := newMailShell(t, "").enable()
	body := saveTemplate(t, "![Logo](logo)\n\n**{{.Name}}**")

	s.requireError("--body-template: ", "notification preview --body-format markdown --body-template", body)

	s.stdin = strings.NewReader("<svg/>")
	s.requireError("<file>: ", "notification image add logo -")

	var logo bytes.Buffer

	require.NoError(t, png.Encode(&logo, image.NewGray(image.Rect(0, 0, 40, 20))))
	s.stdin = &logo
	require.Contains(t, s.mustRun("notification image add logo -").stdout, "![Description](logo)")
	require.Regexp(t, `logo +image/png +40x20 `, s.mustRun("notification image list").stdout)

	const design = " --body-format markdown --sender-name Rektörlük --reply-to ik@example.org --body-template"

	require.Regexp(t, `(?s)data:image/png.*<strong[^>]*>Ad Soyad`, s.mustRun("notification preview --html"+design, body).stdout)
	require.Contains(t, s.mustRun("notification preview"+design, body).stdout, "\nFrom: Rektörlük\nReply-To: ik@example.org\n\n")

	s.mustRun("notification test hr@example.org"+design, body)
	require.Contains(t, s.mailbox.Mails()[0].HTML, `src="cid:`)
	require.Empty(t, s.settings().GetReplyTo())

	require.Regexp(t, `Sender name: +Rektörlük\nReply to: +ik@example.org\nBody format: +markdown\n`, s.mustRun("notification set"+design, body).stdout)
	s.requireError("--reply-to: ", "notification set --reply-to nobody")
	s.requireError("dakik notification set --body-template", "notification image delete logo")

	require.Regexp(t, `Etag: .*\nBody format: +plain\n`, s.mustRun("notification set --clear body-template,body-format,sender-name,reply-to").stdout)
	s.mustRun("notification image delete logo")
	require.Empty(t, s.mustRun("notification image list").stdout)
}
