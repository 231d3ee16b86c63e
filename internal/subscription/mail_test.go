package subscription_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	adminv1 "github.com/dakik-dev/dakik/gen/dakik/admin/v1"
	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	notificationv1 "github.com/dakik-dev/dakik/gen/dakik/notification/v1"
	"github.com/dakik-dev/dakik/internal/mail/smtp/smtptest"
)

func TestAMailLeadsWithTheLossAndNotWithTheEndOfRetries(t *testing.T) {
	for language, want := range map[notificationv1.Language]struct {
		subjects []string
		phrases  []string
	}{
		notificationv1.Language_LANGUAGE_ENGLISH: {
			[]string{"[Dakik] Warning: 1 failing device: pump-1 (NO_WATER)", "[Dakik] Critical: 1 lost run: pump-1 (NO_WATER) [other alerts: 1]"},
			[]string{"Retries ended: 1 failing device", "was cancelled or was lost", "Send it again", "the subscription “farm”"},
		},
		notificationv1.Language_LANGUAGE_TURKISH: {
			[]string{
				"[Dakik] Dikkat: Hata veren 1 cihaz: pump-1 (NO_WATER)", "[Dakik] Kritik: 1 kayıp çalıştırma: pump-1 (NO_WATER) [başka uyarı: 1]",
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

func TestAForemanIsToldOfAnEmergencyStopByNameAndInLocalTime(t *testing.T) {
	f, mailbox := startWithMail(t)

	wanted := toAddresses("farm", "ayse@example.org")
	wanted.Language = notificationv1.Language_LANGUAGE_TURKISH
	f.create(wanted)

	_, err := f.Device.CreateDevice(t.Context(),
		&automationv1.CreateDeviceRequest{Device: &automationv1.Device{Id: "pump-1", Name: "Zeytinlik", Timezone: "Europe/Istanbul"}})
	require.NoError(t, err)

	f.fail("pump-2")

	_, err = f.Automation.CreateHold(t.Context(), &automationv1.CreateHoldRequest{Hold: &automationv1.Hold{
		DeviceIds: []string{"pump-1"}, Stop: true, CommandType: "PUMP_STOP", Reason: "boru patladı",
	}})
	require.NoError(t, err)

	f.Dispatch()
	f.Advance(time.Minute)
	f.DeliverAfter(gap)

	first := mailbox.Mails()[0]
	assert.Equal(t, "[Dakik] Kritik: Durduğunu doğrulamayan 1 cihaz, 1 numaralı acil durdurma “boru patladı”: pump-1 “Zeytinlik” (yanıt gelmedi)"+
		" [başka uyarı: 1]", first.Subject)
	assert.Contains(t, first.Text, "pump-1 “Zeytinlik”, 2027-03-01 09:00 +03")
}

func TestPeopleAreNotHurriedWithFewerItems(t *testing.T) {
	f, mailbox := startWithMail(t)
	f.create(toAddresses("farm", "ayse@example.org"))

	program, first := f.subscribe("program"), f.fail("pump-1", time.Hour)
	f.fail("pump-2", time.Hour)
	f.DeliverAfter(gap)

	_, err := f.Automation.CancelRun(t.Context(), &automationv1.CancelRunRequest{Id: first})
	require.NoError(t, err)

	f.DeliverAfter(gap)
	assert.Len(t, program.take(), 2)
	assert.Equal(t, 1, mailbox.Count())

	f.DeliverAfter(5 * time.Minute)
	assert.Equal(t, 2, mailbox.Count())
}

func TestALabelInTheWrongCaseIsRefused(t *testing.T) {
	f, _ := startWithMail(t)

	_, err := f.Device.CreateDevice(t.Context(),
		&automationv1.CreateDeviceRequest{Device: &automationv1.Device{Id: "pump-1", Labels: map[string]string{"farm": "north"}}})
	require.NoError(t, err)

	wanted := toAddresses("farm", "ayse@example.org")
	wanted.DeviceLabels = map[string]string{"farm": "North"}

	_, err = f.Admin.CreateSubscription(t.Context(), &adminv1.CreateSubscriptionRequest{Subscription: wanted})
	require.ErrorContains(t, err, "no device has farm=North, but pump-1 has farm=north")

	// Its devices may come later.
	wanted.DeviceLabels["farm"] = "east"
	f.create(wanted)
}
