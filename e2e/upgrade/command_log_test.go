//go:build upgrade

package upgrade

import (
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/dakik-dev/dakik/client"
	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
)

// commandLog holds what one server has sent to any device, until a scenario takes it. Unlike RunGateway it hides no repeat.
type commandLog struct {
	mutex   sync.Mutex
	untaken []*automationv1.Command
	ended   atomic.Bool
}

func receiveCommands(t *testing.T, from *client.Client) *commandLog {
	t.Helper()

	stream, err := from.Gateway.ReceiveCommands(t.Context(), &automationv1.ReceiveCommandsRequest{})
	require.NoError(t, err)

	_, err = stream.Receive() // The first message is empty, and says that the stream is open.
	require.NoError(t, err)

	received := &commandLog{}

	go func() {
		defer received.ended.Store(true)
		defer stream.Close()

		for {
			message, err := stream.Receive()
			if err != nil {
				return
			}

			received.mutex.Lock()
			received.untaken = append(received.untaken, message.GetCommands()...)
			received.mutex.Unlock()
		}
	}()

	return received
}

func (l *commandLog) take(device string) *automationv1.Command {
	l.mutex.Lock()
	defer l.mutex.Unlock()

	for i, command := range l.untaken {
		if command.GetDeviceId() == device {
			l.untaken = slices.Delete(l.untaken, i, i+1)

			return command
		}
	}

	return nil
}

// nextCommand waits for the device's next command, which must be of that type.
func (d *deployment) nextCommand(t *testing.T, device, commandType string) *automationv1.Command {
	t.Helper()

	command := waitFor(t, device+" receives "+commandType,
		func() *automationv1.Command { return d.commands.take(device) },
		func(command *automationv1.Command) bool { return command != nil })
	require.Equal(t, commandType, command.GetCommandType())

	return command
}

// ackCommand reports a success, and waits for the run to end with it.
func (d *deployment) ackCommand(t *testing.T, command *automationv1.Command) {
	t.Helper()

	d.reportCommand(t, command, nil)
	d.waitForRun(t, command.GetRunId(), runAcked)
}

func (d *deployment) reportCommand(t *testing.T, command *automationv1.Command, failure *automationv1.CommandError) {
	t.Helper()

	require.Equal(t, automationv1.ResultEffect_RESULT_EFFECT_APPLIED, d.report(t, command, failure))
}

func (d *deployment) report(t *testing.T, command *automationv1.Command, failure *automationv1.CommandError) automationv1.ResultEffect {
	t.Helper()

	reported := call(t, d.Gateway.ReportResults, &automationv1.ReportResultsRequest{
		Results: []*automationv1.Result{{RunId: command.GetRunId(), Attempt: command.GetAttempt(), Error: failure}},
	})
	require.Len(t, reported.GetEffects(), 1)

	return reported.GetEffects()[0]
}

// requireNoMoreCommands sends one more command. The stream is in order, so all that was sent earlier arrives before it.
func (d *deployment) requireNoMoreCommands(t *testing.T) {
	t.Helper()

	d.sendCommand(t, &automationv1.SendCommandRequest{DeviceId: "last-in-stream", CommandType: "RESTART"})
	d.ackCommand(t, d.nextCommand(t, "last-in-stream", "RESTART"))

	d.commands.mutex.Lock()
	defer d.commands.mutex.Unlock()

	require.Empty(t, d.commands.untaken, "commands that no scenario expected")
}
