package subscription_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	adminv1 "github.com/dakik-dev/dakik/gen/dakik/admin/v1"
	notificationv1 "github.com/dakik-dev/dakik/gen/dakik/notification/v1"
	"github.com/dakik-dev/dakik/internal/mail/smtp/smtptest"
)

func TestAMailLeadsWithTheLossAndNotWithTheEndOfRetries(t *testing.T) {
	for language, want := range map[notificationv1.Language]struct {
		subjects []string
		phrases  []string
	}{
		notificationv1.Language_LANGUAGE_ENGLISH: {
			[]string{"[Dakik] Warning: 1 failing device: pump-1 (NO_WATER)", "[Dakik] Critical: 1 lost run: pump-1 (NO_WATER) (and 1 more)"},
			[]string{"Retries ended: 1 failing device", "was cancelled or was lost", "Send it again", "the subscription “farm”"},
		},
		notificationv1.Language_LANGUAGE_TURKISH: {
			[]string{
				"[Dakik] Dikkat: Hata veren 1 cihaz: pump-1 (NO_WATER)", "[Dakik] Kritik: Yapılamayan 1 çalıştırma: pump-1 (NO_WATER) (ve 1 uyarı daha)",
			},
			[]string{"Denemeler bitti: ", "ya da yapılamadı", "yeniden gönderin", "“farm” aboneliği"},
		},
	} {
		t.Run(language.String(), func(t *testing.T) {
			f, mailbox := startWithMail(t)

			wanted := toAddresses("farm", "ayse@example.org")
			wanted.Language = language
			f.create(wanted)

			runID := f.fail("pump-1", time.Minute)
			f.DeliverAfter(time.Minute)
			f.refuse(runID, 2)
			f.DeliverAfter(gap)

			mails := mailbox.Mails()
			require.Len(t, mails, 2)
			assert.Equal(t, want.subjects, []string{mails[0].Subject, mails[1].Subject})

			for _, phrase := range append(want.phrases, "https://dakik.example.org/alerts/2", "https://dakik.example.org/runs/1") {
				assert.Contains(t, mails[1].Text, phrase)
				assert.Contains(t, mails[1].HTML, phrase)
			}

			assert.Contains(t, mails[1].Text, "the <b>well</b> is dry")
			assert.Contains(t, mails[1].HTML, "the &lt;b&gt;well&lt;/b&gt; is dry")
		})
	}
}

func TestARejectedAddressFailsAlone(t *testing.T) {
	f, mailbox := startWithMail(t)
	id := f.create(toAddresses("farm", "gone@example.org", "ayse@example.org")).GetSubscription().GetId()

	mailbox.OnRecipient(func(to string) error {
		if to == "gone@example.org" {
			return smtptest.Reply(550, "5.1.1", "gone@example.org is unknown")
		}

		return nil
	})

	f.fail("pump-1")
	f.DeliverAfter(gap)
	f.fail("pump-2")
	f.DeliverAfter(gap)

	require.Equal(t, 2, mailbox.Count())
	assert.Contains(t, mailbox.Mails()[1].Subject, "Critical, now more: 2 lost runs")
	assert.Contains(t, mailbox.Mails()[1].Text, "New: pump-2 (NO_WATER).")
	assert.True(t, f.list()[0].GetFailing())

	for _, receivers := range [][]*adminv1.Receiver{f.list()[0].GetReceivers(), f.test(id)} {
		assert.Equal(t, "the server answered RCPT with 550 5.1.1", receivers[0].GetError())
		assert.Nil(t, receivers[0].GetDeliveredAt())
		assert.Empty(t, receivers[1].GetError())
		assert.NotNil(t, receivers[1].GetDeliveredAt())
	}

	assert.Equal(t, "[Dakik] Test message", mailbox.Mails()[2].Subject)
}

func TestAnUnansweredMailIsRepeatedUnderItsMessageID(t *testing.T) {
	f, mailbox := startWithMail(t)
	f.create(toAddresses("farm", "ayse@example.org"))

	mailbox.OnBody(func(string) error { return smtptest.ErrDrop })
	f.fail("pump-1")
	f.DeliverAfter(gap)

	mailbox.OnBody(nil)
	f.StartReplica().DeliverAfter(time.Minute)

	mails := mailbox.Mails()
	require.Len(t, mails, 2)
	assert.NotEmpty(t, mails[0].MessageID)
	assert.Equal(t, string(mails[0].Raw), string(mails[1].Raw))
}
