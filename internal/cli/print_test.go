package cli

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
)

const (
	controlText        = "Çiğ\x1b[2J\t\r\n\u009b\u202e\x7f\U000e0041"
	controlTextEscaped = `Çiğ\x1b[2J\t\r\n\u009b\u202e\x7f\U000e0041`
	controlRunes       = "\x1b\t\r\u009b\u202e\x7f\U000e0041"
)

func TestControlCharactersAreEscaped(t *testing.T) {
	s := newShell(t)
	s.mustRun(plainJob, "--name", controlText, "--label", "note="+controlText)
	s.mustRun("job trigger 1")
	s.Dispatch()
	s.reportResult(1, &automationv1.CommandError{Code: controlText, Message: controlText, Permanent: true})
	s.mustRun("hold create --all --reason", controlText)
	require.Contains(t, s.mustRun("key create --role viewer --name", controlText).stderr, controlTextEscaped)

	for _, line := range []string{"job list", "job get 1", "run list", "run get 1", "hold list", "key list", "audit"} {
		for _, format := range []string{"", " --json"} {
			shown := s.mustRun(line + format).stdout

			require.Contains(t, shown, "Çiğ", line)
			require.False(t, strings.ContainsAny(shown, controlRunes), "%s%s printed %q", line, format, shown)
		}
	}

	require.Equal(t, []string{"1"}, firstColumn(s.mustRun("job list").stdout))
	require.Equal(t, controlText, decode(t, s.mustRun("job get 1 --json").stdout, &automationv1.GetJobResponse{}).GetJob().GetName())

	command := s.start("run watch --cursor 0")
	require.Contains(t, command.await(command.stdout, "failed"), controlTextEscaped)

	for _, args := range [][]string{split("job list", controlText), split("command-type put", controlText), split("run send --device a --command RESTART")} {
		err := s.run(args[0], args[1:]...).err

		require.ErrorContains(t, err, "Çiğ")
		require.False(t, strings.ContainsAny(err.Error(), controlRunes+"\n"), "%q", err)
	}
}

func TestJSONIsStableBeforeAndAfterTheVerb(t *testing.T) {
	s := newShell(t)

	const expected = "{\n  \"jobs\": [],\n  \"next_page_token\": \"\",\n  \"hold_ids\": {},\n  \"retired_device_ids\": []\n}\n"

	for _, line := range []string{"job --json list", "job list --json"} {
		require.Equal(t, result{stdout: expected, stderr: "No jobs.\n"}, s.mustRun(line))
	}
}
