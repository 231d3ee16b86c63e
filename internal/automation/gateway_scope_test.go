package automation_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/dakik-dev/dakik/client"
	apiv1 "github.com/dakik-dev/dakik/gen/dakik/api/v1"
	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
)

// northGateway is limited to the devices with farm=north.
func (f *fixture) northGateway() *client.Client {
	f.t.Helper()

	return f.Dial(f.NewScopedKey("north", map[string]string{"farm": "north"}, apiv1.Role_ROLE_GATEWAY).GetSecret())
}

// moveToFarm gives a device that label, and registers it if need be.
func (f *fixture) moveToFarm(device, farm string) {
	f.t.Helper()
	f.ack(f.sendTo(device, stop))
	require.NoError(f.t, f.exec(`UPDATE automation_devices SET labels = jsonb_build_object('farm', $2::text) WHERE id = $1`, device, farm))
}

func TestALimitedGatewayGetsAndAnswersOnlyItsOwnDevicesCommands(t *testing.T) {
	f := newFixture(t)
	f.moveToFarm("ours", "north")
	f.moveToFarm("theirs", "south")

	theirs, ours := f.sendTo("theirs", restart), f.sendTo("ours", restart)
	north := f.northGateway()

	f.requireNext(f.connectAs(north), "ours")
	require.Equal(t, []string{"ours"}, devicesOf(f.poll(north, 0)))
	require.Empty(t, f.poll(north, 0, "theirs"))

	reported, err := north.Gateway.ReportResults(t.Context(), &automationv1.ReportResultsRequest{Results: []*automationv1.Result{
		{RunId: theirs.GetRunId(), Attempt: 1}, {RunId: ours.GetRunId(), Attempt: 1},
	}})
	require.NoError(t, err)
	require.Equal(t, []automationv1.ResultEffect{
		automationv1.ResultEffect_RESULT_EFFECT_UNKNOWN_ATTEMPT, automationv1.ResultEffect_RESULT_EFFECT_APPLIED,
	}, reported.GetEffects())
	f.requireState(theirs.GetRunId(), "sent")
}

func TestALimitedGatewaysStreamFollowsChangesOfLabels(t *testing.T) {
	f := newFixture(t)
	f.moveToFarm("leaving", "north")
	f.moveToFarm("coming", "south")

	stream := f.connectAs(f.northGateway())

	f.ack(f.sendTo("coming", restart))
	f.ack(f.sendTo("leaving", restart))
	f.requireNext(stream, "leaving")

	require.NoError(t, f.exec(`UPDATE automation_devices SET labels = CASE id WHEN 'coming' THEN '{"farm": "north"}'::jsonb ELSE '{}' END`))
	f.sendTo("leaving", restart)
	f.sendTo("coming", restart)
	f.requireNext(stream, "coming")
}
