package notification_test

import (
	"bytes"
	"net/mail"
	"strings"
	"testing"
	"time"

	"connectrpc.com/connect/v2"
	"github.com/stretchr/testify/require"

	notificationv1 "github.com/dakik-dev/dakik/gen/dakik/notification/v1"
	"github.com/dakik-dev/dakik/internal/app"
	"github.com/dakik-dev/dakik/internal/mail/smtp/smtptest"
)

func TestANameStaysText(t *testing.T) {
	const name = `Şule "Gül", <b>{{.Email}}</b> & Co`

	f := newFixture(t)
	f.set(`"body_template": "<i>Dear</i> {{.Name}},\r\n\r\n{{.Title}}{{if .Unit}} of {{.Unit}}{{end}}\r\n{{.Date}}"`)
	f.setStaff(staffItem{"name": name, "email": address(1), "title": "Uzman"})
	f.approveToday()
	f.tick(0)

	arrived := f.inbox(address(1))[0]
	require.Equal(t, "Happy birthday, "+name+"!", arrived.Subject)
	require.Equal(t, "<i>Dear</i> "+name+",\n\nUzman\n1 March 2027\n", arrived.Text)
	require.Contains(t, arrived.HTML, "<p>&lt;i&gt;Dear&lt;/i&gt; Şule &#34;Gül&#34;, &lt;b&gt;{{.Email}}&lt;/b&gt; &amp; Co,</p>\n<p>Uzman<br>1 March 2027</p>")
	require.NotContains(t, arrived.HTML, "<b>")

	message, err := mail.ReadMessage(bytes.NewReader(arrived.Raw))
	require.NoError(t, err)

	to, err := message.Header.AddressList("To")
	require.NoError(t, err)
	require.Equal(t, []*mail.Address{{Name: name, Address: address(1)}}, to)
}

func TestEveryMailInTurkish(t *testing.T) {
	f := newFixture(t)
	f.set(`"language": "LANGUAGE_TURKISH", "auto_approve": true, "failure_alert_threshold": 1`)
	f.tick(0)
	f.tick(time.Minute)
	f.tick(time.Hour)

	f.set(`"auto_approve": false`)
	f.failStaff()
	f.Clock.Advance(day)
	require.Error(t, f.tryTick())

	f.setStaff(numberedPeople(1)...)
	f.tick(0)
	f.setStaff()
	f.tick(day)

	require.Equal(t, []string{
		"Günlük e-posta: otomatik onay açıldı",
		"Günlük e-posta, 1 Mart 2027: bilgilendirme",
		"Günlük e-posta: otomatik onay kapatıldı",
		"Günlük e-posta gönderilemedi",
		"Günlük e-posta, 2 Mart 2027: onayınız bekleniyor",
		"Günlük e-posta, 3 Mart 2027: gönderilecek kimse yok",
	}, f.subjects(approverEmail))
	require.Equal(t, []string{"Doğum gününüz kutlu olsun, Çalışan 1!"}, f.subjects(address(1)))

	for _, arrived := range f.smtp.Mails() {
		require.NotContains(t, arrived.Text, "no value")
		require.Contains(t, arrived.HTML, `lang="tr"`)
	}
}

func TestAPreviewSavesAndSendsNothing(t *testing.T) {
	f := newFixture(t)
	preview := func(draft *notificationv1.Draft) (string, error) {
		response, err := f.Notification.PreviewMail(t.Context(), &notificationv1.PreviewMailRequest{Draft: draft})

		return response.GetMail().GetSubject(), err
	}

	subject, err := preview(&notificationv1.Draft{SubjectTemplate: "{{ .Unit }}!", Person: &notificationv1.Person{Unit: "Satın\nalma"}})
	require.NoError(t, err)
	require.Equal(t, "Satın alma!", subject)

	subject, err = preview(nil)
	require.NoError(t, err)
	require.Equal(t, "Happy birthday, Full Name!", subject)

	_, err = preview(&notificationv1.Draft{BodyTemplate: "{{.Age}}"})
	requireError(t, err, connect.CodeInvalidArgument, "INVALID_TEMPLATE", "draft.body_template: line 1: {{.Age}}")
	require.Zero(t, f.smtp.Connections())
}

func TestATestMailStaysInsideTheRules(t *testing.T) {
	f := newFixture(t)
	f.set(`"enabled": false`)
	f.block(address(2))
	f.smtp.OnRecipient(replyFor(address(3), smtptest.Reply(550, "5.1.1", "no such user")))

	send := func(to string) error {
		_, err := f.Notification.SendTestMail(t.Context(), &notificationv1.SendTestMailRequest{Email: to})

		return err
	}

	require.NoError(t, send(approverEmail))
	require.NoError(t, send(address(1)))
	requireError(t, send(address(2)), connect.CodeInvalidArgument, "INVALID_ADDRESS", "blocklist")
	requireError(t, send("ali@disari.example"), connect.CodeInvalidArgument, "INVALID_ADDRESS", "allowed domain")
	requireError(t, send(address(3)), connect.CodeUnavailable, "MAIL_NOT_ACCEPTED", "no such user")

	require.Equal(t, []string{"[Test] Happy birthday, Full Name!"}, f.subjects(approverEmail))
	require.Equal(t, []string{address(1)}, f.greetedAddresses())

	f.smtp.OnBody(replyFor(address(4), smtptest.ErrDrop))
	requireError(t, send(address(4)), connect.CodeUnavailable, "MAIL_OUTCOME_UNKNOWN", "may or may not have gone")
}

func TestOnlyAPersonsOwnMailHasTheirOptOutLink(t *testing.T) {
	f := newFixture(t, func(config *app.Config) { config.PublicURL, config.OptOutLinks = "https://dakik.kurum.example", true })
	f.approveToday()
	f.tick(0)

	_, err := f.Notification.SendTestMail(t.Context(), &notificationv1.SendTestMailRequest{
		Email: address(4), Draft: &notificationv1.Draft{Person: &notificationv1.Person{Email: address(1)}},
	})
	require.NoError(t, err)

	linkOf := func(to string) string {
		arrived := f.inbox(to)[0]
		link := strings.Trim(arrived.Header.Get("List-Unsubscribe"), "<>")

		require.Contains(t, link, "https://dakik.kurum.example/")
		require.Equal(t, "List-Unsubscribe=One-Click", arrived.Header.Get("List-Unsubscribe-Post"))
		require.Contains(t, arrived.Text, "Opt out:\n"+link+"\n")
		require.Contains(t, arrived.HTML, `<a href="`+link+`"`)

		return link
	}

	own, sample := linkOf(address(1)), linkOf(address(4))
	require.NotEqual(t, own, sample)
	require.NotEqual(t, own, linkOf(address(2)))
	require.Empty(t, f.inbox(approverEmail)[0].Header.Get("List-Unsubscribe"))

	for _, request := range []*notificationv1.PreviewMailRequest{
		{RecipientId: f.recipients(today)[0].GetId()}, {Draft: &notificationv1.Draft{Person: &notificationv1.Person{Email: address(1)}}},
	} {
		preview, err := f.Notification.PreviewMail(t.Context(), request)
		require.NoError(t, err)
		require.Contains(t, preview.GetMail().GetText(), "\n"+sample+"\n")
	}
}

func TestWithoutAPublicURLAGreetingHasNoOptOutLink(t *testing.T) {
	f := newFixture(t, func(config *app.Config) { config.OptOutLinks = false })
	f.approveToday()
	f.tick(0)

	require.NotContains(t, string(f.inbox(address(1))[0].Raw), "List-Unsubscribe")
	require.NotContains(t, f.inbox(address(1))[0].HTML, "href")
}
