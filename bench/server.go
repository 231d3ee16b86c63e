package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"syscall"

	"github.com/dakik-dev/dakik/client"
)

// server is dakik serve on a database of its own, with a client that calls it over loopback.
type server struct {
	*client.Client

	url      string
	command  *exec.Cmd
	database *database
}

// startServer starts a server on an empty database.
func (r *rig) startServer(ctx context.Context) (*server, error) {
	database, err := r.newDatabase(ctx, nil)
	if err != nil {
		return nil, err
	}

	return r.serve(ctx, database)
}

func (r *rig) serve(ctx context.Context, database *database, flags ...string) (*server, error) {
	arguments := append([]string{"serve", "--listen=127.0.0.1:0", "--log-level=warn"}, flags...)

	s := &server{command: exec.CommandContext(ctx, r.binary, arguments...), database: database}
	s.command.Stderr = os.Stderr

	// No other variable is passed on, so that the user's own settings cannot make this server send mail.
	s.command.Env = []string{"DAKIK_DATABASE_URL=" + database.url, "DAKIK_ADMIN_KEY=" + r.adminKey}

	output, err := s.command.StdoutPipe()
	if err != nil {
		return nil, err
	}

	if err := s.command.Start(); err != nil {
		return nil, err
	}

	if _, err = fmt.Fscanf(output, "Dakik is serving at %s\n", &s.url); err == nil {
		s.Client, err = client.Dial(client.Config{URL: s.url, APIKey: r.adminKey})
	}

	if err != nil {
		s.stop()
		return nil, fmt.Errorf("start the server: %w", err)
	}

	r.logf("the server has pid %d, at %s, on %s", s.command.Process.Pid, s.url, database.url)

	return s, nil
}

// stop ends the server and drops its database.
func (s *server) stop() {
	s.exit()
	s.database.drop()
}

// exit returns no error, since a server that fails says why itself.
func (s *server) exit() {
	_ = s.command.Process.Signal(syscall.SIGTERM)
	_ = s.command.Wait()
}

// metrics reads those values from /metrics, in order.
func (s *server) metrics(ctx context.Context, names ...string) ([]float64, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, s.url+"/metrics", nil)
	if err != nil {
		return nil, err
	}

	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()

	published := map[string]string{}

	lines := bufio.NewScanner(response.Body)
	for lines.Scan() {
		name, value, _ := strings.Cut(lines.Text(), " ")
		published[name] = value
	}

	values := make([]float64, len(names))

	for index, name := range names {
		if values[index], err = strconv.ParseFloat(published[name], 64); err != nil {
			return nil, errors.Join(fmt.Errorf("read %s from /metrics: %w", name, err), lines.Err())
		}
	}

	return values, nil
}
