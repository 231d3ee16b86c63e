package cli

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/internal/dakiktest"
)

// holds are those in force, newest first.
func (s *shell) holds() []*automationv1.Hold {
	s.t.Helper()

	response, err := s.Automation.ListHolds(s.t.Context(), &automationv1.ListHoldsRequest{})
	require.NoError(s.t, err)

	return response.GetHolds()
}

func TestHoldFromCreationToRelease(t *testing.T) {
	s := newShell(t)

	shown := s.mustRun(`hold create --device pump-1 --device pump-2 --reason leak --command VALVE_CLOSE --payload {"valve":2} --allow-empty
		--until 2027-03-02 --timezone Europe/Istanbul`).stdout
	require.Regexp(t, `Devices commanded: +2`, shown)
	requireFields(t, `{"device_ids": ["pump-1", "pump-2"], "reason": "leak", "until": "2027-03-02T21:00:00Z",
		"command_type": "VALVE_CLOSE", "command_payload": {"valve": 2}}`, s.holds()[0])

	s.mustRun("hold create --label zone=north --allow-empty --reason rain --until 2027-03-02T06:00:00+01:00")
	requireFields(t, `{"labels": {"zone": "north"}, "until": "2027-03-02T05:00:00Z"}`, s.holds()[0])

	s.mustRun("hold release 1")
	require.Len(t, s.holds(), 1)
	require.Equal(t, []string{"2"}, firstColumn(s.mustRun("hold list").stdout))
	require.Equal(t, []string{"2", "1"}, firstColumn(s.mustRun("hold list --include-ended").stdout))
}

func TestHoldForAWhile(t *testing.T) {
	s := &shell{Server: dakiktest.StartLive(t), t: t}

	s.mustRun("hold create --all --reason rain --for 2d")
	require.True(t, s.holds()[0].GetAll())
	require.WithinDuration(t, time.Now().Add(48*time.Hour), s.holds()[0].GetUntil().AsTime(), time.Minute)
}

func TestHoldErrors(t *testing.T) {
	s := newShell(t)

	for flags, wantErr := range map[string]string{
		"":                                  "what the hold covers",
		"--all --device pump-1":             "can't be used together",
		"--all --for 1h --until 2027-04-01": "can't be used together",
		"--all --until 2027-04-01T06:00":    "give --timezone",
		"--all --until=":                    "--until",
		"--all --command=":                  "--command is empty",
		"--all --wait":                      "--wait needs --stop or --command",
		"--label well=W07":                  "--allow-empty",
		"--device pump-1":                   "--allow-empty",
		"--all --command RESTART":           "safe",
	} {
		s.requireError(wantErr, "hold create --reason rain "+flags)
	}

	s.mustRun("hold create --reason rain --all --dry-run")
	require.Empty(t, s.holds())
}
