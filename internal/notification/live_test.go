package notification_test

import (
	"context"
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/internal/app"
	"github.com/dakik-dev/dakik/internal/dakiktest"
)

// newLiveFixture has a leader whose tick never comes.
func newLiveFixture(t *testing.T) *fixture {
	t.Helper()
	t.Parallel()

	f := startFixture(t, dakiktest.StartLive, func(config *app.Config) { config.MailTick = day })
	f.configureDueNow()

	return f
}

// configureDueNow gets ready to be enabled, in a zone where it is about noon.
func (f *fixture) configureDueNow() {
	f.addApprover(approverEmail)
	f.set(fmt.Sprintf(`"timezone": "Etc/GMT%+d", "approval_time": "00:00", "notification_time": "00:01", "allowed_domains": ["kurum.example"]`,
		time.Now().UTC().Hour()-12))
}

func TestASettingsChangeAndAnApprovalTickAtOnce(t *testing.T) {
	f := newLiveFixture(t)

	f.set(`"enabled": true`)
	f.await(func() bool { return len(f.runs()) == 1 })

	require.NoError(t, f.tryApprove(f.run("").GetDate()))
	f.await(func() bool { return f.run("").GetStatus() == sent })
	require.Len(t, f.greetedAddresses(), 3)
}

func TestAMailServerThatHangsDelaysNoDeviceCommand(t *testing.T) {
	f := newLiveFixture(t)

	// The server answers only once the command has arrived, so a command that waited for it would never come.
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()

	commands, err := f.Gateway.ReceiveCommands(ctx, &automationv1.ReceiveCommandsRequest{})
	require.NoError(t, err)

	for device, start := range []func(){
		func() { f.set(`"enabled": true`) },
		func() { require.NoError(t, f.tryApprove(f.run("").GetDate())) },
	} {
		arrived, answer := f.hangAfterBody([]string{approverEmail, address(1)}[device])

		start()
		<-arrived

		_, err := f.Automation.SendCommand(ctx, &automationv1.SendCommandRequest{DeviceId: fmt.Sprint(device), CommandType: "PUMP_STOP"})
		require.NoError(t, err)

		for received := 0; received == 0; {
			message, err := commands.Receive()
			require.NoError(t, err)

			received = len(message.GetCommands())
		}

		answer(nil)
		f.await(func() bool { return len(f.runs()) == 1 })
	}
}
