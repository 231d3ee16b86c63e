package automation_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/types/known/durationpb"

	"github.com/dakik-dev/dakik/client"
	adminv1 "github.com/dakik-dev/dakik/gen/dakik/admin/v1"
	apiv1 "github.com/dakik-dev/dakik/gen/dakik/api/v1"
	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
)

func (f *fixture) poll(caller *client.Client, wait time.Duration, deviceIDs ...string) []*automationv1.Command {
	polled, err := caller.Gateway.PollCommands(f.t.Context(), &automationv1.PollCommandsRequest{DeviceIds: deviceIDs, Wait: durationpb.New(wait)})
	assert.NoError(f.t, err) //nolint:testifylint // It runs in goroutines too.

	return polled.GetCommands()
}

// startPoll returns once a long poll is waiting. Only the fixture's own stream may be open.
func (f *fixture) startPoll(caller *client.Client, deviceIDs ...string) <-chan []*automationv1.Command {
	f.t.Helper()

	polled := make(chan []*automationv1.Command, 1)

	go func() { polled <- f.poll(caller, time.Minute, deviceIDs...) }()

	// Whoever follows the log has a ticker.
	require.NoError(f.t, f.Clock.BlockUntilContext(f.t.Context(), 2))

	return polled
}

func TestAPollReturnsACommandUntilItIsAnswered(t *testing.T) {
	f := newFixture(t)
	require.Empty(t, f.poll(f.Client, 0))
	require.Empty(t, f.poll(f.Client, time.Millisecond))

	command := f.sendTo("pump", restart)
	f.sendTo("other", restart)

	for range 2 {
		require.Equal(t, []string{"pump"}, devicesOf(f.poll(f.Client, time.Minute, "pump")))
	}

	f.ack(command)
	require.Equal(t, []string{"other"}, devicesOf(f.poll(f.Client, 0)))
}

func TestAPollWaitsForACommandOfItsDevices(t *testing.T) {
	f := newFixture(t)
	polled := f.startPoll(f.StartReplica().Client, "pump")

	f.sendTo("other", restart)
	f.sendTo("pump", restart)
	require.Equal(t, []string{"pump"}, devicesOf(<-polled))
}

func TestAPollGetsNoStartThatAHoldHasStopped(t *testing.T) {
	f := newFixture(t)
	f.create()
	f.one(time.Minute)
	f.hold(`"all": true`)

	require.Empty(t, f.poll(f.Client, 0))
}

func TestAPollStopsWaitingWithItsKeyOrItsReplica(t *testing.T) {
	for _, ending := range []string{"key", "replica"} {
		t.Run(ending, func(t *testing.T) {
			f := newFixture(t)
			key := f.NewKey("device", apiv1.Role_ROLE_GATEWAY)
			polled := f.startPoll(f.Dial(key.GetSecret()))

			if ending == "replica" {
				f.StopServing()
			} else {
				_, err := f.Admin.RevokeApiKey(t.Context(), &adminv1.RevokeApiKeyRequest{Id: key.GetApiKey().GetId()})
				require.NoError(t, err)
			}

			select {
			case commands := <-polled:
				require.Empty(t, commands)
			case <-time.After(30 * time.Second):
				require.FailNow(t, "the poll is still waiting")
			}
		})
	}
}

func TestCommandsThatNobodyAnswersKeepNoOthersOutOfAFullPoll(t *testing.T) {
	f := newFixture(t)
	createMany(t, f.Server, 1100, func(index int) *automationv1.Job { return jobWith(t, fmt.Sprintf(`"device_id": "pump-%d"`, index)) })
	f.advance(time.Minute)

	seen := map[string]bool{}

	for polls := 0; len(seen) < 1100; polls++ {
		require.Less(t, polls, 30)

		commands := f.poll(f.Client, 0)
		require.Len(t, commands, 1000)

		for _, device := range devicesOf(commands) {
			seen[device] = true
		}
	}
}
