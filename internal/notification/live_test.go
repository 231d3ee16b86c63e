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

// newLiveOffice has a leader whose tick never comes.
func newLiveOffice(t *testing.T) *office {
	t.Helper()
	t.Parallel()

	o := openOffice(t, dakiktest.StartLive, func(config *app.Config) { config.MailTick = day })
	o.makeBothTimesPass()

	return o
}

// makeBothTimesPass gets ready to be enabled, in a zone where it is about noon.
func (o *office) makeBothTimesPass() {
	o.addApprover(chief)
	o.set(fmt.Sprintf(`"timezone": "Etc/GMT%+d", "approval_time": "00:00", "notification_time": "00:01", "allowed_domains": ["kurum.example"]`,
		time.Now().UTC().Hour()-12))
}

func (o *office) await(condition func() bool) {
	o.t.Helper()
	require.Eventually(o.t, condition, time.Minute, 10*time.Millisecond)
}

func TestASettingsChangeAndAnApprovalTickAtOnce(t *testing.T) {
	o := newLiveOffice(t)

	o.set(`"enabled": true`)
	o.await(func() bool { return len(o.runs()) == 1 })

	require.NoError(t, o.tryApprove(o.run("").GetDate()))
	o.await(func() bool { return o.run("").GetStatus() == sent })
	require.Len(t, o.greeted(), 3)
}

func TestAMailServerThatHangsDelaysNoDeviceCommand(t *testing.T) {
	o := newLiveOffice(t)

	// The server answers only once the command has arrived, so a command that waited for it would never come.
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()

	commands, err := o.Gateway.ReceiveCommands(ctx, &automationv1.ReceiveCommandsRequest{})
	require.NoError(t, err)

	for device, start := range []func(){
		func() { o.set(`"enabled": true`) },
		func() { require.NoError(t, o.tryApprove(o.run("").GetDate())) },
	} {
		arrived, answer := o.hangAfterBody([]string{chief, address(1)}[device])

		start()
		<-arrived

		_, err := o.Automation.SendCommand(ctx, &automationv1.SendCommandRequest{DeviceId: fmt.Sprint(device), CommandType: "PUMP_STOP"})
		require.NoError(t, err)

		for received := 0; received == 0; {
			message, err := commands.Receive()
			require.NoError(t, err)

			received = len(message.GetCommands())
		}

		answer(nil)
		o.await(func() bool { return len(o.runs()) == 1 })
	}
}
