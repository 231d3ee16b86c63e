package demo_test

import (
	"context"
	"io"
	"net/mail"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/dakik-dev/dakik/client"
	apiv1 "github.com/dakik-dev/dakik/gen/dakik/api/v1"
	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/internal/app"
	"github.com/dakik-dev/dakik/internal/dakiktest"
	"github.com/dakik-dev/dakik/internal/demo"
	"github.com/dakik-dev/dakik/internal/mail/smtp"
	"github.com/dakik-dev/dakik/internal/notification"
	"github.com/dakik-dev/dakik/internal/notification/staff"
	"github.com/dakik-dev/dakik/internal/postgres/postgrestest"
)

func TestMain(m *testing.M) { postgrestest.Main(m) }

// prepare starts the fake services and a server that uses them.
func prepare(t *testing.T, start func(testing.TB, ...dakiktest.Adjustment) *dakiktest.Server, out io.Writer) demo.Config {
	t.Helper()

	services := startFakeServices(t)

	mailer, err := smtp.New(smtp.Config{URL: services.SMTPURL})
	require.NoError(t, err)

	people, err := staff.New(staff.Config{URL: services.StaffURL})
	require.NoError(t, err)

	server := start(t, func(config *app.Config) {
		config.Mail = notification.Setup{Mailer: mailer, From: mail.Address{Address: "dakik@farm.example"}, SendTimeout: time.Minute, Staff: people}
	})

	return demo.Config{URL: server.URL, AdminKey: server.AdminKey, FakeServices: services, Out: out}
}

// transcript keeps the output, and ends the demo once each text in last has been printed.
type transcript struct {
	strings.Builder

	last []string
	stop func()
}

func (t *transcript) Write(text []byte) (int, error) {
	t.last = slices.DeleteFunc(t.last, func(word string) bool { return strings.Contains(string(text), word) })
	if len(t.last) == 0 {
		t.stop()
	}

	return t.Builder.Write(text)
}

// verbs lists what was printed of one subject.
func (t *transcript) verbs(subject string) (verbs []string) {
	for line := range strings.Lines(t.String()) {
		if words := strings.Fields(line); len(words) > 2 && words[1] == subject {
			verbs = append(verbs, words[2])
		}
	}

	return verbs
}

func TestDemoRunsEveryScenario(t *testing.T) {
	t.Parallel()

	ctx, stop := context.WithTimeout(t.Context(), 3*time.Minute)
	defer stop()

	out := &transcript{last: []string{"progress", "finished", "irrigation  cancelled", "beet-2      acked"}, stop: stop}
	config := prepare(t, dakiktest.StartLive, out)

	require.NoError(t, demo.Run(ctx, config))
	t.Log(out.String())

	require.Subset(t, out.verbs("orchard"), []string{"scheduled", "sent", "queued", "acked"})
	require.Subset(t, out.verbs("river-pump"), []string{"manual", "failed", "superseded", "acked"})
	require.Subset(t, out.verbs("north-pump"), []string{"hold", "held", "released"})
	require.Regexp(t, "^manual sent acked away emergency sent failed retried .*back .*acked", strings.Join(out.verbs("hill-pump"), " "))
	require.Contains(t, out.String(), "1 confirmed, 0 failed")
	require.Regexp(t, "^scheduled sent failed retried acked", strings.Join(out.verbs("well-pump"), " "))

	require.Equal(t, []string{"limit"}, out.verbs("wells"))
	require.Regexp(t, "^manual waits sent acked", strings.Join(out.verbs("beet-2"), " "))

	// The approver's notice of the rejected mail comes about as the day finishes.
	require.Regexp(t, "^enabled received (excluded ){3}approved (received ){3,4}rejected finished( received)?$", strings.Join(out.verbs("daily-mail"), " "))
	require.Regexp(t, `(?s)To be mailed: 4, Excluded: 3.*no email.*blocklisted.*external address.*by demo approver`, out.String())
	require.Contains(t, out.String(), "3 sent, 1 rejected, 0 unknown, 3 excluded")
	require.Contains(t, readMailbox(t, config.FakeServices), "Happy birthday, Ayşe Yılmaz!")
	require.Contains(t, readMailbox(t, config.FakeServices), "src=&#34;data:image/png;base64,iVBORw0KGgo")

	require.Equal(t, strings.Fields(`applied started done done done done done succeeded
		started done done done error undone failed redriven done done done succeeded`), out.verbs("billing"))
	require.Regexp(t, `(?s)write-invoice: ACCOUNT_FROZEN.*undone .*apply-tariff.*back to apply-tariff`, out.String())

	require.Equal(t, strings.Fields(`applied started done done done done done succeeded
		started done done cancel error undone undone cancelled`), out.verbs("irrigation"))
	require.Regexp(t, `(?s)undone [^\n]*PUMP_STOP.*undone [^\n]*VALVE_CLOSE valve=2`, out.String())
	require.NotRegexp(t, "vineyard  |greenhouse|doser|filters|mast|east-pump|south-pump|feeding|stops  ", out.String())

	admin, err := client.Dial(client.Config{URL: config.URL, APIKey: config.AdminKey})
	require.NoError(t, err)

	registered, err := admin.Device.ListDevices(t.Context(), &automationv1.ListDevicesRequest{})
	require.NoError(t, err)
	require.NotEmpty(t, registered.GetDevices())

	for _, device := range registered.GetDevices() {
		require.NotEmpty(t, device.GetName(), device.GetId())
		require.NotEmpty(t, device.GetLabels(), device.GetId())
		require.False(t, device.GetId() == "hill-pump" && len(device.GetActivities()) > 0, "the hill pump is still on")
	}

	require.Contains(t, out.String(), "withdrawn on purpose, 0 failed")
	require.Regexp(t, `Dispatch success +100\.0%`, out.String())
	require.NotContains(t, out.String(), config.AdminKey)
}

func TestDemoThatEndsAtOnceHasNothingToMeasure(t *testing.T) {
	t.Parallel()

	ctx, stop := context.WithCancel(t.Context())
	stop()

	var out strings.Builder

	require.NoError(t, demo.Run(ctx, prepare(t, dakiktest.Start, &out)))
	require.Equal(t, 4, strings.Count(out.String(), "no data"), out.String())
}

func TestDemoEndsIfNobodySignsIn(t *testing.T) {
	t.Parallel()

	var out strings.Builder

	config := prepare(t, dakiktest.StartLive, &out)
	config.SignInTimeout = time.Millisecond

	require.NoError(t, demo.Run(t.Context(), config))
	require.Contains(t, out.String(), "Dispatch success")
}

func TestDemoReturnsTheServersError(t *testing.T) {
	t.Parallel()

	config := prepare(t, dakiktest.Start, io.Discard)
	config.AdminKey = "wrong"

	err := demo.Run(t.Context(), config)
	require.Equal(t, apiv1.ErrorReason_ERROR_REASON_KEY_INVALID, client.Reason(err))
}
