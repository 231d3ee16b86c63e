package notification_test

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"image"
	"image/png"
	"net/mail"
	"testing"
	"time"

	"connectrpc.com/connect/v2"
	"github.com/stretchr/testify/require"

	notificationv1 "github.com/dakik-dev/dakik/gen/dakik/notification/v1"
	"github.com/dakik-dev/dakik/internal/list"
	"github.com/dakik-dev/dakik/internal/mail/smtp/smtptest"
	"github.com/dakik-dev/dakik/internal/postgres/postgrestest"
)

const greetingWithLogo = `"body_format": "BODY_FORMAT_MARKDOWN", "body_template": "![Logo](logo)\n\nDear **{{.Name}}**"`

func pngOfWidth(t *testing.T, width int) []byte {
	t.Helper()

	var file bytes.Buffer

	require.NoError(t, png.Encode(&file, image.NewGray(image.Rect(0, 0, width, 10))))

	return file.Bytes()
}

func (f *fixture) uploadImage(name string, content []byte) error {
	_, err := f.Notification.UploadImage(f.t.Context(), &notificationv1.UploadImageRequest{Name: name, Content: content})

	return err
}

func (f *fixture) deleteImage(name string) error {
	_, err := f.Notification.DeleteImage(f.t.Context(), &notificationv1.DeleteImageRequest{Name: name})

	return err
}

func (f *fixture) describeImages() []string {
	f.t.Helper()

	response, err := f.Notification.ListImages(f.t.Context(), &notificationv1.ListImagesRequest{})
	require.NoError(f.t, err)

	return list.Map(response.GetImages(), func(image *notificationv1.Image) string {
		return fmt.Sprintf("%s %s %d×%d %d", image.GetName(), image.GetContentType(), image.GetWidth(), image.GetHeight(), image.GetSize())
	})
}

// storedImageCount includes those that have lost their name.
func (f *fixture) storedImageCount() (count int) {
	f.t.Helper()

	conn := postgrestest.Connect(f.t, f.DatabaseURL)
	require.NoError(f.t, conn.QueryRow(f.t.Context(), "SELECT count(*) FROM notification_images").Scan(&count))

	return count
}

func requireShowsOnly(t *testing.T, arrived smtptest.Mail, content []byte) {
	t.Helper()
	require.Len(t, arrived.Images, 1)
	require.Equal(t, content, arrived.Images[0].Content)
	require.Contains(t, arrived.HTML, `<img src="cid:`+arrived.Images[0].ContentID+`"`)
}

func requireSender(t *testing.T, arrived smtptest.Mail, name, replyTo string) {
	t.Helper()

	from, err := arrived.Header.AddressList("From")
	require.NoError(t, err)
	require.Equal(t, []*mail.Address{{Name: name, Address: "ik@yonetim.example"}}, from)
	require.Equal(t, replyTo, arrived.Header.Get("Reply-To"))
}

func TestAnApprovalFixesTheWholeGreeting(t *testing.T) {
	f := newFixture(t)
	old, replacement := pngOfWidth(t, 100), pngOfWidth(t, 200)

	require.NoError(t, f.uploadImage("logo", old))
	require.NoError(t, f.uploadImage("unused", replacement))
	f.set(greetingWithLogo + `, "sender_name": "Rektörlük, \"Özel\" Kalem", "reply_to": "Kalem@Kurum.example"`)
	f.approveToday()

	require.NoError(t, f.uploadImage("logo", replacement))
	f.set(`"body_format": "BODY_FORMAT_PLAIN", "sender_name": "Başkası", "reply_to": "baska@kurum.example"`)
	require.NoError(t, f.deleteImage("logo"))
	f.tick(0)

	arrived := f.inbox(address(1))[0]
	require.Equal(t, "Dear Çalışan 1\n", arrived.Text)
	require.Contains(t, arrived.HTML, "Dear <strong>Çalışan 1</strong>")
	requireShowsOnly(t, arrived, old)
	requireSender(t, arrived, `Rektörlük, "Özel" Kalem`, "<kalem@kurum.example>")
	requireSender(t, f.inbox(approverEmail)[0], "İnsan Kaynakları", "")

	preview, err := f.Notification.PreviewMail(t.Context(), &notificationv1.PreviewMailRequest{RecipientId: f.recipients(today)[0].GetId()})
	require.NoError(t, err)
	require.Contains(t, preview.GetMail().GetHtml(), `src="data:image/png;base64,`+base64.StdEncoding.EncodeToString(old)+`"`)
	require.Equal(t, "kalem@kurum.example", preview.GetMail().GetReplyTo())
	require.Equal(t, 2, f.storedImageCount())

	f.set(`"enabled": false, "retention_days": 1`)
	f.tick(2 * day)
	require.Equal(t, 1, f.storedImageCount())
}

func TestADayApprovedBeforeThereWereFormatsIsPlain(t *testing.T) {
	f := newFixture(t)
	f.set(`"body_format": "BODY_FORMAT_MARKDOWN", "sender_name": "Rektörlük"`)
	f.tick(time.Minute)
	require.NoError(t, f.exec(`UPDATE notification_runs SET status = 'approved', decided_at = created_at,
		greeting = '{"language": "english", "subject": "Hi", "body": "**<b>** ![a](logo)"}'`))
	f.tick(time.Hour)

	require.Equal(t, "**<b>** ![a](logo)\n", f.inbox(address(1))[0].Text)
	requireSender(t, f.inbox(address(1))[0], "İnsan Kaynakları", "")
}

func TestADraftHasItsOwnFormatAndSender(t *testing.T) {
	f := newFixture(t)
	logo := pngOfWidth(t, 100)

	require.NoError(t, f.uploadImage("logo", logo))
	f.set(`"sender_name": "Rektörlük", "reply_to": "kalem@kurum.example"`)

	send := func(draft *notificationv1.Draft) error {
		_, err := f.Notification.SendTestMail(t.Context(), &notificationv1.SendTestMailRequest{Email: approverEmail, Draft: draft})

		return err
	}

	require.NoError(t, send(&notificationv1.Draft{BodyFormat: notificationv1.BodyFormat_BODY_FORMAT_MARKDOWN, BodyTemplate: "![Logo](logo) Hi"}))
	require.NoError(t, send(&notificationv1.Draft{SenderName: new(""), ReplyTo: new("")}))
	require.NoError(t, send(&notificationv1.Draft{SenderName: new("Dekan\r\nBcc: a"), ReplyTo: new("Dekan <Dekan@kurum.example>")}))
	requireError(t, send(&notificationv1.Draft{ReplyTo: new("dekan")}), connect.CodeInvalidArgument, "INVALID_ADDRESS", "draft.reply_to: has no @")

	arrived := f.inbox(approverEmail)
	requireShowsOnly(t, arrived[0], logo)
	requireSender(t, arrived[0], "Rektörlük", "<kalem@kurum.example>")
	requireSender(t, arrived[1], "İnsan Kaynakları", "")
	requireSender(t, arrived[2], "Dekan Bcc: a", "<dekan@kurum.example>")

	preview, err := f.Notification.PreviewMail(t.Context(), &notificationv1.PreviewMailRequest{Draft: &notificationv1.Draft{SenderName: new("")}})
	require.NoError(t, err)
	require.Equal(t, "İnsan Kaynakları", preview.GetMail().GetSenderName())
}

func TestImagesAreListedReplacedAndDeleted(t *testing.T) {
	f := newFixture(t)
	small, wide := pngOfWidth(t, 100), pngOfWidth(t, 2000)

	require.NoError(t, f.uploadImage("logo", small))
	require.NoError(t, f.uploadImage("card_2", small))
	require.NoError(t, f.uploadImage("logo", wide))
	require.Equal(t, []string{fmt.Sprint("card_2 image/png 100×10 ", len(small)), fmt.Sprint("logo image/png 2000×10 ", len(wide))}, f.describeImages())

	require.NoError(t, f.deleteImage("card_2"))
	require.Equal(t, 1, f.storedImageCount())
	requireError(t, f.deleteImage("card_2"), connect.CodeNotFound, "NOT_FOUND", `no image is named "card_2"`)
	requireError(t, f.uploadImage("Logo.png", small), connect.CodeInvalidArgument, "INVALID_FIELD", "only the letters a to z")
	requireError(t, f.uploadImage("logo", []byte("<svg/>")), connect.CodeInvalidArgument, "INVALID_IMAGE", "content: the file is not a PNG")

	var trail string

	require.NoError(t, postgrestest.Connect(t, f.DatabaseURL).QueryRow(t.Context(), `
		SELECT string_agg(concat_ws(' ', action, resource, before ->> 'width', after ->> 'width'), ', ' ORDER BY id)
		FROM audit_entries WHERE action LIKE '%Image'`).Scan(&trail))
	require.Equal(t, "UploadImage notification-images/logo 100, UploadImage notification-images/card_2 100, "+
		"UploadImage notification-images/logo 100 2000, DeleteImage notification-images/card_2 100", trail)

	for n := range 19 {
		require.NoError(t, f.uploadImage(fmt.Sprint(n), small))
	}

	requireError(t, f.uploadImage("more", small), connect.CodeInvalidArgument, "INVALID_FIELD", "at most 20 images")
	require.NoError(t, f.uploadImage("logo", small))
}

func TestNoChangeToTheImagesBreaksTheSavedGreeting(t *testing.T) {
	f := newFixture(t)

	_, err := f.trySet(greetingWithLogo)
	requireError(t, err, connect.CodeInvalidArgument, "INVALID_TEMPLATE", "settings.body_template: no image is named “logo”; upload it first")

	small := pngOfWidth(t, 100)
	require.NoError(t, f.uploadImage("logo", small))
	f.set(`"body_format": "BODY_FORMAT_MARKDOWN", "body_template": "Hi {{if .Unit}}{{else}}![](logo) ![](logo) ![](logo){{end}}"`)

	requireError(t, f.deleteImage("logo"), connect.CodeFailedPrecondition, "IMAGE_IN_USE", "take it out of the greeting first")
	requireError(t, f.uploadImage("logo", append(pngOfWidth(t, 200), make([]byte, 900<<10)...)),
		connect.CodeInvalidArgument, "INVALID_IMAGE", "a greeting may show at most 2048 KiB")

	require.Equal(t, []string{fmt.Sprint("logo image/png 100×10 ", len(small))}, f.describeImages())
	require.False(t, f.set(`"enabled": false`).GetEnabled())
}
