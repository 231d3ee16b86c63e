//go:build upgrade

package upgrade

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/types/known/durationpb"

	apiv1 "github.com/dakik-dev/dakik/gen/dakik/api/v1"
	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
)

// useReleasedCommandLine changes things, and reads what the scenarios have left.
func useReleasedCommandLine(t *testing.T, d *deployment) {
	t.Helper()

	var created struct{ Job struct{ ID string } }

	require.NoError(t, json.Unmarshal([]byte(d.releasedCLI(t, "job", "create", "--json", "--device", "by-hand", "--name", "West field",
		"--every", "30d", "--command", "PUMP_START", "--payload", `{"duration_sec": 90}`)), &created))

	d.releasedCLI(t, "job", "update", created.Job.ID, "--payload", `{"duration_sec": 120}`)
	d.releasedCLI(t, "job", "trigger", created.Job.ID)

	command := d.nextCommand(t, "by-hand", "PUMP_START")
	requireJSON(t, `{"duration_sec": 120}`, command.GetCommandPayload())
	d.ackCommand(t, command)

	d.releasedCLI(t, "hold", "create", "--device", "by-hand", "--reason", "frost", "--command", "PUMP_STOP")
	d.ackCommand(t, d.nextCommand(t, "by-hand", "PUMP_STOP"))

	exported := d.releasedCLI(t, "job", "export", "--device", "by-hand")
	d.releasedCLI(t, "job", "import", writeFile(t, "jobs.csv", strings.Replace(exported, ":120", ":150", 1)))

	for _, read := range []struct{ command, prints string }{
		{"job get " + created.Job.ID, `{"duration_sec":150}`},
		{"job list", "Kuzey tarlası"},
		{"run list --device history", "JAMMED"},
		{"run export --device history", "JAMMED"},
		{"hold list", "frost"},
		{"command-type get DOSE", "litres"},
		{"workflow get irrigate", "VALVE_CLOSE"},
		{"workflow stats finished", "charge"},
		{"execution list --status failed", "undoing"},
		{"notification settings", "08:45"},
		{"notification recipients --status sent", "ayse@example.org"},
		{"key list", "dashboard"},
		{"audit --resource jobs/" + created.Job.ID, "jobs/" + created.Job.ID},
		{"status --json", `"leader"`},
	} {
		require.Contains(t, d.releasedCLI(t, strings.Fields(read.command)...), read.prints, read.command)
	}

	refused := d.startReleasedProgram(t, d.adminKey, "dakik", "run", "send", "--device", "by-hand", "--command", "PUMP_START", "--payload", `{"duration_sec": 0}`)
	waitUntil(t, "the command is refused", refused.hasExited)
	require.Equal(t, 1, refused.command.ProcessState.ExitCode())
	require.Contains(t, refused.stderr.String(), "duration_sec")
}

// useReleasedGatewayAndWorker runs a workflow whose last step fails, so both see a retry and an undo.
func useReleasedGatewayAndWorker(t *testing.T, d *deployment) {
	t.Helper()

	gateway := d.startReleasedProgram(t, d.createKey(t, "gateway", apiv1.Role_ROLE_GATEWAY).GetSecret(), "gateway", "old-pump")
	worker := d.startReleasedProgram(t, d.createKey(t, "worker", apiv1.Role_ROLE_WORKER).GetSecret(), "worker")

	d.releasedCLI(t, "workflow", "apply", writeFile(t, "water.yaml", `
name: water
steps:
  - {name: plan, task: {handler: double}, compensate: {task: {handler: double}}}
  - name: start
    command: {device_id: old-pump, command_type: PUMP_START, command_payload: {duration_sec: "${outputs.plan.number}"}}
    retry: {delays: [0s]}
    compensate: {command: {device_id: old-pump, command_type: PUMP_STOP}, retry: {delays: [0s]}}
  - {name: check, when: input.fail, task: {handler: refuse}}`))

	d.releasedCLI(t, "execution", "start", "water", "--input", `{"number": 30, "fail": false}`, "--wait")

	failing := d.startReleasedProgram(t, d.adminKey, "dakik", "execution", "start", "water", "--input", `{"number": 45, "fail": true}`, "--wait")
	waitUntil(t, "the execution ends", failing.hasExited)
	require.Equal(t, 1, failing.command.ProcessState.ExitCode())
	require.Contains(t, failing.stdout.String()+failing.stderr.String(), "REFUSED")

	require.Equal(t, "plan 30\nplan 45\ncheck 45\nundo plan 45\n", worker.stop(t))
	require.Equal(t, `PUMP_START {"duration_sec":60} attempt 1
PUMP_START {"duration_sec":60} attempt 2
PUMP_START {"duration_sec":90} attempt 1
PUMP_START {"duration_sec":90} attempt 2
PUMP_STOP {} attempt 1
PUMP_STOP {} attempt 2
`, gateway.stop(t))

	acked := call(t, d.Automation.ListRuns, &automationv1.ListRunsRequest{DeviceId: "old-pump", Status: automationv1.RunStatus_RUN_STATUS_ACKED})
	require.Len(t, acked.GetRuns(), 3)
}

// useReleasedClientsInAnEmergency stops a device that has an address, which the released gateway knows nothing of.
func useReleasedClientsInAnEmergency(t *testing.T, d *deployment) {
	t.Helper()

	call(t, d.Device.CreateDevice, &automationv1.CreateDeviceRequest{
		Device: &automationv1.Device{Id: "old-well", Address: "imei-3569", Labels: map[string]string{"well": "w77"}},
	})

	gateway := d.startReleasedProgram(t, d.createKey(t, "well gateway", apiv1.Role_ROLE_GATEWAY).GetSecret(), "gateway", "old-well")
	d.releasedCLI(t, "run", "send", "--device", "old-well", "--command", "VALVE_OPEN", "--payload", `{"valve": 2, "duration_sec": 3600}`, "--retry-delays", "0s")
	waitUntil(t, "the valve is open", func() bool { return slices.Contains(d.activities(t, "old-well"), "VALVE_OPEN 2 on") })

	typo := d.startReleasedProgram(t, d.adminKey, "dakik", "hold", "create", "--label", "well=W77", "--reason", "a leak")
	waitUntil(t, "the hold is refused", typo.hasExited)
	require.Equal(t, 1, typo.command.ProcessState.ExitCode())
	require.Contains(t, typo.stderr.String(), "well=w77")

	hold := d.createHold(t, &automationv1.Hold{Labels: map[string]string{"well": "w77"}, Stop: true, AckTimeout: durationpb.New(3 * time.Second)})
	waitUntil(t, "the stop is confirmed", func() bool { return d.progressOf(t, hold) == progress{confirmed: 1} })
	require.Contains(t, gateway.stop(t), `VALVE_CLOSE {"valve":2} attempt 2`)

	d.releasedCLI(t, "hold", "release", strconv.FormatInt(hold, 10))
}

// releasedCLI runs a command that must succeed, and returns its standard output.
func (d *deployment) releasedCLI(t *testing.T, args ...string) string {
	t.Helper()

	return d.startReleasedProgram(t, d.adminKey, "dakik", args...).requireSuccess(t)
}

func (d *deployment) startReleasedProgram(t *testing.T, key, name string, args ...string) *process {
	t.Helper()

	return startProcess(t, []string{"DAKIK_URL=" + d.url, "DAKIK_API_KEY=" + key}, filepath.Join(releasedBin, name), args...)
}

func writeFile(t *testing.T, name, content string) string {
	t.Helper()

	path := filepath.Join(t.TempDir(), name)
	require.NoError(t, os.WriteFile(path, []byte(content), 0o600))

	return path
}
