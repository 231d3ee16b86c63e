package main

import (
	"bytes"
	"context"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"

	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/internal/dakiktest"
	"github.com/dakik-dev/dakik/internal/postgres/postgrestest"
)

func TestMain(m *testing.M) { postgrestest.Main(m) }

// outcome is what a command printed and returned.
type outcome struct {
	stdout, stderr string
	err            error
}

// split cuts the line at its spaces, and takes each further argument whole.
func split(line string, more ...string) []string {
	return slices.Concat(strings.Fields(line), more)
}

func execute(ctx context.Context, stdin io.Reader, args []string) outcome {
	var stdout, stderr bytes.Buffer

	err := run(ctx, args, console{in: stdin, out: &stdout, err: &stderr})

	return outcome{stdout.String(), stderr.String(), err}
}

// shell types commands at a test's server.
type shell struct {
	*dakiktest.Server

	t     *testing.T
	stdin io.Reader
}

func newShell(t *testing.T, adjustments ...dakiktest.Adjustment) *shell {
	t.Helper()

	return &shell{Server: dakiktest.Start(t, adjustments...), t: t}
}

// args puts the server's flags before the verb, so that a test's own come later and win.
func (s *shell) args(line string, more ...string) []string {
	return slices.Insert(split(line, more...), 1, "--url", s.URL, "--api-key", s.AdminKey)
}

func (s *shell) try(line string, more ...string) outcome {
	return execute(s.t.Context(), s.stdin, s.args(line, more...))
}

func (s *shell) do(line string, more ...string) outcome {
	s.t.Helper()

	result := s.try(line, more...)
	require.NoError(s.t, result.err)

	return result
}

func (s *shell) refuse(complaint, line string, more ...string) {
	s.t.Helper()

	result := s.try(line, more...)
	require.ErrorContains(s.t, result.err, complaint, line)
	require.NotContains(s.t, result.err.Error(), "\n")
	require.Empty(s.t, result.stdout)
}

func (s *shell) job(id int64) *automationv1.Job {
	s.t.Helper()

	response, err := s.Automation.GetJob(s.t.Context(), &automationv1.GetJobRequest{Id: id})
	require.NoError(s.t, err)

	return response.GetJob()
}

func (s *shell) jobs() []*automationv1.Job {
	s.t.Helper()

	response, err := s.Automation.ListJobs(s.t.Context(), &automationv1.ListJobsRequest{IncludeOneOff: true})
	require.NoError(s.t, err)

	return response.GetJobs()
}

// runs are newest first.
func (s *shell) runs() []*automationv1.Run {
	s.t.Helper()

	response, err := s.Automation.ListRuns(s.t.Context(), &automationv1.ListRunsRequest{})
	require.NoError(s.t, err)

	return response.GetRuns()
}

// answer reports on a run's first attempt; a nil refusal is a success.
func (s *shell) answer(runID int64, refusal *automationv1.CommandError) {
	s.t.Helper()

	_, err := s.Gateway.ReportResults(s.t.Context(),
		&automationv1.ReportResultsRequest{Results: []*automationv1.Result{{RunId: runID, Attempt: 1, Error: refusal}}})
	require.NoError(s.t, err)
}

// background is a command that goes on while its test acts.
type background struct {
	t              *testing.T
	stdout, stderr lines
	interrupt      func()
	done           chan error
}

// lines relies on each write being one line.
type lines chan string

func (l lines) Write(line []byte) (int, error) {
	l <- string(line)

	return len(line), nil
}

func (s *shell) begin(line string, more ...string) *background {
	ctx, interrupt := context.WithCancel(s.t.Context())
	command := &background{t: s.t, stdout: make(lines, 100), stderr: make(lines, 100), interrupt: interrupt, done: make(chan error, 1)}

	go func() {
		command.done <- run(ctx, s.args(line, more...), console{out: command.stdout, err: command.stderr})

		close(command.stdout)
		close(command.stderr)
	}()

	return command
}

// await returns the next line that contains the text.
func (b *background) await(stream lines, text string) string {
	b.t.Helper()

	for line := range stream {
		if strings.Contains(line, text) {
			return line
		}
	}

	require.FailNow(b.t, "the command ended without printing "+text)

	return ""
}

func decode[Message proto.Message](t *testing.T, text string, message Message) Message {
	t.Helper()
	require.NoError(t, protojson.Unmarshal([]byte(text), message))

	return message
}

// requireFields compares the fields that the JSON sets, and no others.
func requireFields(t *testing.T, expected string, actual proto.Message) {
	t.Helper()

	wanted := decode(t, expected, actual.ProtoReflect().New().Interface())
	got := actual.ProtoReflect().New()

	for field := range wanted.ProtoReflect().Range {
		if actual.ProtoReflect().Has(field) {
			got.Set(field, actual.ProtoReflect().Get(field))
		}
	}

	require.JSONEq(t, protojson.Format(wanted), protojson.Format(got.Interface()))
}

// column returns the first cell of each row under a table's heading.
func column(text string) (cells []string) {
	for line := range strings.Lines(text) {
		cells = append(cells, strings.Fields(line)[0])
	}

	return cells[min(1, len(cells)):]
}
