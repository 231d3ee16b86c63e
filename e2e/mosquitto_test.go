//go:build e2e

package e2e

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// mosquitto is a broker that keeps its sessions across a restart.
type mosquitto struct {
	*process

	t               *testing.T
	address, folder string
	// login is what its own clients need to get in.
	login []string
}

// startMosquitto adds the settings to those of its one listener. In them, FOLDER stands for the folder.
func startMosquitto(t *testing.T, folder string, settings ...string) *mosquitto {
	t.Helper()

	m := &mosquitto{t: t, address: freeAddress(t), folder: folder}
	host, port, _ := net.SplitHostPort(m.address)
	m.login = []string{"-V", "5", "-q", "1", "-h", host, "-p", port}

	self, err := user.Current()
	require.NoError(t, err)

	settings = append([]string{
		"user " + self.Username, "persistence true", "persistence_location FOLDER/", "max_queued_messages 0",
		"listener " + port + " " + host, "allow_anonymous true",
	}, settings...)

	m.write("mosquitto.conf", strings.ReplaceAll(strings.Join(settings, "\n")+"\n", "FOLDER", folder))
	m.start()

	return m
}

func (m *mosquitto) write(name, text string) {
	m.t.Helper()
	require.NoError(m.t, os.WriteFile(filepath.Join(m.folder, name), []byte(text), 0o600))
}

func (m *mosquitto) start() {
	m.t.Helper()

	// Debian keeps it where only root's PATH looks.
	path, err := exec.LookPath("mosquitto")
	if err != nil {
		path = "/usr/sbin/mosquitto"
	}

	require.FileExists(m.t, path, "install mosquitto and mosquitto-clients, as .ci/run does")

	m.process = launchProgram(m.t, []string{}, path, "-c", filepath.Join(m.folder, "mosquitto.conf"))
	require.Eventually(m.t, func() bool { return accepts(m.t, m.address) }, waitTimeout, 10*time.Millisecond)
}

func (m *mosquitto) stop(signal syscall.Signal) {
	m.t.Helper()
	m.signal(signal)

	_ = m.wait()
}

// freeze returns the way to thaw it.
func (m *mosquitto) freeze() func() {
	m.t.Helper()
	m.signal(syscall.SIGSTOP)

	frozen := m.command.Process
	thaw := func() { _ = frozen.Signal(syscall.SIGCONT) }
	m.t.Cleanup(thaw)

	return thaw
}

func (m *mosquitto) run(program string, args ...string) {
	m.t.Helper()

	command := exec.CommandContext(m.t.Context(), program, slices.Concat(m.login, args)...)
	command.Env = []string{}

	output, err := command.CombinedOutput()
	require.NoError(m.t, err, "%s", output)
	require.Empty(m.t, string(output))
}

// answer publishes on the topic of a device's successes or failures.
func (m *mosquitto) answer(outcome, address, body string, flags ...string) {
	m.t.Helper()
	m.run("mosquitto_pub", append(flags, "-t", "cinga/device/command/"+outcome+"/"+address, "-m", body)...)
}

// fleet is mosquitto_sub, in a session that misses nothing. It prints "TOPIC|QOS|RETAINED|EXPIRY|PROPERTIES|BODY".
type fleet struct{ *process }

func (m *mosquitto) listen() fleet {
	m.t.Helper()

	session := []string{"-i", "fleet", "-c", "-x", "3600", "-t", "cinga/automation/#", "-t", "cinga/dlq/#", "--retain-as-published"}
	m.run("mosquitto_sub", append(session, "-E")...)

	devices := launchProgram(m.t, []string{}, "mosquitto_sub", slices.Concat(m.login, session, []string{"-F", "%t|%q|%r|%E|%P|%p"})...)

	// It reconnects after an outage, but gives up if its first connection fails.
	m.await(`(?s) as fleet .* as fleet `)

	return fleet{devices}
}

// topics returns the topics of all that has come from the automation, once the last of them has.
func (f fleet) topics(last string) (topics []string) {
	f.t.Helper()
	f.await(regexp.QuoteMeta(last) + `\|`)

	for _, match := range regexp.MustCompile(`(?m)^cinga/automation/([^|]+)\|`).FindAllStringSubmatch(f.printed(), -1) {
		topics = append(topics, match[1])
	}

	return topics
}

// oldDevice is mosquitto_sub as a device that speaks MQTT 3.1.1. It prints each command on a line.
func oldDevice(address string, flags ...string) []string {
	return append(flags, "-V", "mqttv311", "-i", address, "-t", "cinga/automation/command/requested/"+address)
}

// connect returns once the device has subscribed. The broker must have "log_type all".
func (m *mosquitto) connect(device []string) *process {
	m.t.Helper()
	m.takePrinted()

	connected := launchProgram(m.t, []string{}, "mosquitto_sub", slices.Concat(m.login, device)...)
	m.await(`Sending SUBACK to ` + regexp.QuoteMeta(device[slices.Index(device, "-i")+1]))

	return connected
}

func answerTo(runID int64) string {
	return fmt.Sprintf(`{"run_id": %d, "attempt": 1}`, runID)
}
