package cli

import (
	"bytes"
	"context"
	"io"
	"log/slog"
	"slices"
	"strings"
	"testing"

	"github.com/alecthomas/kong"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"

	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/internal/app"
	"github.com/dakik-dev/dakik/internal/cli/output"
	"github.com/dakik-dev/dakik/internal/cli/servercmd"
	"github.com/dakik-dev/dakik/internal/dakiktest"
	"github.com/dakik-dev/dakik/internal/postgres/postgrestest"
)

func TestMain(m *testing.M) { postgrestest.Main(m) }

// result is what a command printed and returned.
type result struct {
	stdout, stderr string
	err            error
}

// split cuts the line at its spaces, and takes each further argument whole.
func split(line string, more ...string) []string {
	return slices.Concat(strings.Fields(line), more)
}

func execute(ctx context.Context, stdin io.Reader, args []string) result {
	var stdout, stderr bytes.Buffer

	err := run(ctx, "test", args, output.Console{In: stdin, Out: &stdout, Err: &stderr})

	return result{stdout.String(), stderr.String(), err}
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

func (s *shell) run(line string, more ...string) result {
	return execute(s.t.Context(), s.stdin, s.args(line, more...))
}

func (s *shell) mustRun(line string, more ...string) result {
	s.t.Helper()

	got := s.run(line, more...)
	require.NoError(s.t, got.err)

	return got
}

func (s *shell) requireError(wantErr, line string, more ...string) {
	s.t.Helper()

	got := s.run(line, more...)
	require.ErrorContains(s.t, got.err, wantErr, line)
	require.NotContains(s.t, got.err.Error(), "\n")
	require.Empty(s.t, got.stdout)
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

// reportResult reports on a run's first attempt; a nil error is a success.
func (s *shell) reportResult(runID int64, failure *automationv1.CommandError) {
	s.t.Helper()

	_, err := s.Gateway.ReportResults(s.t.Context(),
		&automationv1.ReportResultsRequest{Results: []*automationv1.Result{{RunId: runID, Attempt: 1, Error: failure}}})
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

func (s *shell) start(line string, more ...string) *background {
	ctx, interrupt := context.WithCancel(s.t.Context())
	command := &background{t: s.t, stdout: make(lines, 100), stderr: make(lines, 100), interrupt: interrupt, done: make(chan error, 1)}

	go func() {
		command.done <- run(ctx, "test", s.args(line, more...), output.Console{Out: command.stdout, Err: command.stderr})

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

// firstColumn returns the first cell of each row under a table's heading.
func firstColumn(text string) (cells []string) {
	for line := range strings.Lines(text) {
		cells = append(cells, strings.Fields(line)[0])
	}

	return cells[min(1, len(cells)):]
}

// serveConfig returns the replica that those flags of serve describe.
func serveConfig(t *testing.T, line string, more ...string) app.Config {
	t.Helper()

	var serve servercmd.Serve

	_, err := kong.Must(&serve).Parse(split(line, more...))
	require.NoError(t, err)

	config, err := serve.ReplicaConfig("test", slog.New(slog.DiscardHandler))
	require.NoError(t, err)

	return config
}
