package main

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
)

const (
	hostile        = "Çiğ\x1b[2J\t\r\n\u009b\u202e\x7f\U000e0041"
	hostileEscaped = `Çiğ\x1b[2J\t\r\n\u009b\u202e\x7f\U000e0041`
	hostileLetters = "\x1b\t\r\u009b\u202e\x7f\U000e0041"
)

func TestHostileTextStaysText(t *testing.T) {
	s := newShell(t)
	s.do(plainJob, "--name", hostile, "--label", "note="+hostile)
	s.do("job trigger 1")
	s.Dispatch()
	s.answer(1, &automationv1.CommandError{Code: hostile, Message: hostile, Permanent: true})
	s.do("hold create --all --reason", hostile)
	require.Contains(t, s.do("key create --role viewer --name", hostile).stderr, hostileEscaped)

	for _, line := range []string{"job list", "job get 1", "run list", "run get 1", "hold list", "key list", "audit"} {
		for _, format := range []string{"", " --json"} {
			shown := s.do(line + format).stdout

			require.Contains(t, shown, "Çiğ", line)
			require.False(t, strings.ContainsAny(shown, hostileLetters), "%s%s printed %q", line, format, shown)
		}
	}

	require.Equal(t, []string{"1"}, column(s.do("job list").stdout))
	require.Equal(t, hostile, decode(t, s.do("job get 1 --json").stdout, &automationv1.GetJobResponse{}).GetJob().GetName())

	command := s.begin("run watch --cursor 0")
	require.Contains(t, command.await(command.stdout, "failed"), hostileEscaped)

	for _, args := range [][]string{split("job list", hostile), split("command-type put", hostile), split("run send --device a --command RESTART")} {
		err := s.try(args[0], args[1:]...).err

		require.ErrorContains(t, err, "Çiğ")
		require.False(t, strings.ContainsAny(err.Error(), hostileLetters+"\n"), "%q", err)
	}
}

func TestJSONIsStableBeforeAndAfterTheVerb(t *testing.T) {
	s := newShell(t)

	const expected = "{\n  \"jobs\": [],\n  \"next_page_token\": \"\"\n}\n"

	for _, line := range []string{"job --json list", "job list --json"} {
		require.Equal(t, outcome{stdout: expected, stderr: "No jobs.\n"}, s.do(line))
	}
}
