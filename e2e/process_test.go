//go:build e2e

// Package e2e drives the real binary, as an operator would.
package e2e

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/dakik-dev/dakik/client"
	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
)

const (
	adminKey    = "the-admin-key-of-an-e2e-test"
	waitTimeout = time.Minute
)

// binaries is the folder that holds dakik and the example gateway.
var binaries string

func TestMain(m *testing.M) {
	binaries = filepath.Join(os.TempDir(), fmt.Sprint("dakik-e2e-", os.Getpid())) + string(filepath.Separator)

	build := exec.CommandContext(context.Background(), "go", "build", "-o", binaries, "../cmd/dakik", "../examples/gateway")
	build.Stdout, build.Stderr = os.Stdout, os.Stderr

	if err := build.Run(); err != nil {
		panic(err)
	}

	code := m.Run()

	os.RemoveAll(binaries)
	os.Exit(code)
}

// process is a program that runs until it is stopped or its test ends.
type process struct {
	t       *testing.T
	command *exec.Cmd
	// wait returns how it exited.
	wait func() error

	mutex  sync.Mutex
	output strings.Builder
}

// launch runs one of the binaries, with those variables added.
func launch(t *testing.T, environment []string, name string, args ...string) *process {
	t.Helper()

	return launchProgram(t, append(os.Environ(), environment...), binaries+name, args...)
}

// launchProgram runs any program, with those variables and no others.
func launchProgram(t *testing.T, environment []string, path string, args ...string) *process {
	t.Helper()

	p := &process{t: t, command: exec.CommandContext(t.Context(), path, args...)}
	p.command.Env = environment
	p.command.Stdout, p.command.Stderr = p, p
	p.command.Cancel = func() error { return p.command.Process.Signal(syscall.SIGTERM) }
	p.command.WaitDelay = 20 * time.Second
	p.wait = sync.OnceValue(p.command.Wait)

	require.NoError(t, p.command.Start())

	t.Cleanup(func() {
		_ = p.wait()

		if t.Failed() {
			t.Logf("%s %s printed:\n%s", filepath.Base(path), args, p.printed())
		}
	})

	return p
}

func (p *process) Write(text []byte) (int, error) {
	p.mutex.Lock()
	defer p.mutex.Unlock()

	return p.output.Write(text)
}

func (p *process) printed() string {
	p.mutex.Lock()
	defer p.mutex.Unlock()

	return p.output.String()
}

// takePrinted keeps what it returns out of the log of a failed test.
func (p *process) takePrinted() string {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	defer p.output.Reset()

	return p.output.String()
}

// await returns the last group of the pattern, once the process has printed it.
func (p *process) await(pattern string) string {
	p.t.Helper()

	wanted := regexp.MustCompile(pattern)
	require.Eventually(p.t, func() bool { return wanted.MatchString(p.printed()) }, waitTimeout, 10*time.Millisecond, pattern)

	groups := wanted.FindStringSubmatch(p.printed())

	return groups[len(groups)-1]
}

func (p *process) signal(signal syscall.Signal) {
	p.t.Helper()
	require.NoError(p.t, p.command.Process.Signal(signal))
}

// server is dakik serve, with clients that call it with adminKey.
type server struct {
	*process
	*client.Client

	url string
}

func launchServer(t *testing.T, args ...string) *server {
	t.Helper()

	return launchServerWith(t, nil, args...)
}

func launchServerWith(t *testing.T, environment []string, args ...string) *server {
	t.Helper()

	return &server{process: launch(t, append(environment, "DAKIK_LISTEN=127.0.0.1:0"), "dakik", append([]string{"serve"}, args...)...)}
}

func (s *server) ready() *server {
	s.t.Helper()

	s.url = s.await(`serving at (\S+)\n`)

	var err error

	s.Client, err = client.Dial(client.Config{URL: s.url, APIKey: adminKey})
	require.NoError(s.t, err)

	return s
}

// runs returns a job's runs, oldest first.
func (s *server) runs(jobID int64) []*automationv1.Run {
	listed, err := s.Automation.ListRuns(s.t.Context(), &automationv1.ListRunsRequest{JobId: jobID, PageSize: 1000})
	require.NoError(s.t, err)
	slices.Reverse(listed.GetRuns())

	return listed.GetRuns()
}

// awaitAck waits until a run of the job that was due after since has been acknowledged.
func (s *server) awaitAck(jobID int64, since time.Time) {
	s.t.Helper()

	require.Eventually(s.t, func() bool {
		return slices.ContainsFunc(s.runs(jobID), func(run *automationv1.Run) bool {
			return run.GetStatus() == automationv1.RunStatus_RUN_STATUS_ACKED && run.GetScheduledAt().AsTime().After(since)
		})
	}, waitTimeout, 100*time.Millisecond)
}
