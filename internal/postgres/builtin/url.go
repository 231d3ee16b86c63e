package builtin

import (
	"crypto/rand"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
)

const (
	superuser = "dakik"
	database  = "dakik"

	// The port only names the socket file.
	port       = "5432"
	socketName = ".s.PGSQL." + port
	// macOS has the tightest limit: 104 bytes with the terminator.
	longestSocketPath = 103
)

// host is the folder in which clients find the socket.
func (f *folder) host() string {
	if f.link != "" {
		return f.link
	}

	return f.cluster()
}

func (f *folder) url() string {
	// All but the first two are there only to take precedence over PG* variables.
	query := url.Values{
		"host":                 {f.host()},
		"port":                 {port},
		"channel_binding":      {"disable"},
		"options":              {""},
		"sslmode":              {"disable"},
		"target_session_attrs": {"any"},
	}

	// PostgreSQL's clients do not read a plus sign as a space.
	return "postgres://" + superuser + "@/" + database + "?" + strings.ReplaceAll(query.Encode(), "+", "%20")
}

// publishURL makes the socket addressable and writes the URL down for psql and pg_dump.
func (f *folder) publishURL() error {
	f.withdrawURL()

	if !canHoldSocket(f.cluster()) {
		// The link grants nothing: whoever follows it must still pass the private folder.
		name := "dakik-socket-" + rand.Text()

		link, err := filepath.Abs(filepath.Join(os.TempDir(), name))
		if err != nil || !canHoldSocket(link) {
			link = filepath.Join("/tmp", name)
		}

		if err := os.Symlink(f.cluster(), link); err != nil {
			return fmt.Errorf("make a short path to the socket: %w; choose a shorter --data-dir without commas", err)
		}

		f.link = link
	}

	return os.WriteFile(f.file(urlName), []byte(f.url()+"\n"), 0o600)
}

// withdrawURL removes the URL file and the link it names, which may be those of a killed Dakik.
func (f *folder) withdrawURL() {
	content, _ := os.ReadFile(f.file(urlName))

	if published, err := url.Parse(strings.TrimSpace(string(content))); err == nil {
		host := published.Query().Get("host")
		if target, _ := os.Readlink(host); target == f.cluster() {
			_ = os.Remove(host)
		}
	}

	_ = os.Remove(f.file(urlName))
}

// canHoldSocket also rules out commas, at which clients split a host into several.
func canHoldSocket(dir string) bool {
	return len(filepath.Join(dir, socketName)) <= longestSocketPath && !strings.Contains(dir, ",")
}

// unsetClientVariables drops the variables that the URL cannot override, because pgx or psql would
// reject the parameter. They describe some other server, and could redirect or break a connection.
func unsetClientVariables() {
	for _, name := range []string{
		"PGCLIENTENCODING", "PGCONNECT_TIMEOUT", "PGDATESTYLE", "PGGSSENCMODE", "PGHOSTADDR",
		"PGMAXPROTOCOLVERSION", "PGMINPROTOCOLVERSION", "PGREQUIREAUTH", "PGREQUIREPEER", "PGSERVICE",
		"PGSSLCERTMODE", "PGSSLNEGOTIATION", "PGSSLROOTCERT", "PGTZ",
	} {
		_ = os.Unsetenv(name)
	}
}
