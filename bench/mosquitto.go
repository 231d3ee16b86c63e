package main

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strings"
	"time"

	"github.com/dakik-dev/dakik/internal/sleep"
)

const mosquittoStartTimeout = 10 * time.Second

// mosquitto is a real broker on loopback.
type mosquitto struct {
	address string
	command *exec.Cmd
}

// startMosquitto adds the settings to the few that it needs to serve a free port. It returns once that is open.
func (r *rig) startMosquitto(ctx context.Context, settings []string) (*mosquitto, error) {
	address, err := freeAddress(ctx)
	if err != nil {
		return nil, err
	}

	file, err := r.configureMosquitto(address, settings)
	if err != nil {
		return nil, err
	}

	// Debian keeps it where only root's PATH looks.
	path, err := exec.LookPath("mosquitto")
	if err != nil {
		path = "/usr/sbin/mosquitto"
	}

	m := &mosquitto{address: address.String(), command: exec.CommandContext(ctx, path, "-c", file)}
	m.command.Stderr = os.Stderr

	if err := m.command.Start(); err != nil {
		return nil, fmt.Errorf("start Mosquitto, which must be installed: %w", err)
	}

	if err := m.awaitOpen(ctx); err != nil {
		m.stop()
		return nil, err
	}

	return m, nil
}

func freeAddress(ctx context.Context) (*net.TCPAddr, error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}

	return listener.Addr().(*net.TCPAddr), listener.Close()
}

func (r *rig) configureMosquitto(address *net.TCPAddr, settings []string) (file string, err error) {
	self, err := user.Current()
	if err != nil {
		return "", err
	}

	folder, err := os.MkdirTemp(r.folder, "mosquitto-")
	if err != nil {
		return "", err
	}

	settings = append([]string{
		"user " + self.Username, "log_type error", "persistence_location " + folder + "/",
		fmt.Sprintf("listener %d %s", address.Port, address.IP), "allow_anonymous true",
	}, settings...)
	file = filepath.Join(folder, "mosquitto.conf")

	return file, os.WriteFile(file, []byte(strings.Join(settings, "\n")+"\n"), 0o600)
}

func (m *mosquitto) awaitOpen(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, mosquittoStartTimeout)
	defer cancel()

	for sleep.For(ctx, 20*time.Millisecond) {
		if connection, err := m.dial(ctx); err == nil {
			return connection.Close()
		}
	}

	return errors.New("the port of Mosquitto did not open")
}

func (m *mosquitto) dial(ctx context.Context) (net.Conn, error) {
	return new(net.Dialer).DialContext(ctx, "tcp", m.address)
}

// stop kills it, since it would otherwise save a queue that nobody will read.
func (m *mosquitto) stop() {
	_ = m.command.Process.Kill()
	_ = m.command.Wait()
}
