package builtin

import (
	"context"
	"errors"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"
)

const waitTimeout = 30 * time.Second

// noNetwork fails every request, so that no test can reach the real download host.
type noNetwork struct{}

func (noNetwork) RoundTrip(*http.Request) (*http.Response, error) {
	return nil, errors.New("these tests need an installed PostgreSQL")
}

func forbidDownloads() { downloads.Client = &http.Client{Transport: noNetwork{}} }

func TestMain(m *testing.M) {
	forbidDownloads()
	m.Run()
}

func startIn(t *testing.T, config Config) *Server {
	t.Helper()

	ctx, cancel := context.WithTimeout(t.Context(), waitTimeout)
	defer cancel()

	server, err := Start(ctx, config)
	require.NoError(t, err)
	t.Cleanup(func() { _ = server.Stop() })

	return server
}

func connect(t *testing.T, url string) *pgx.Conn {
	t.Helper()

	connection, err := pgx.Connect(t.Context(), url)
	require.NoError(t, err)
	t.Cleanup(func() { _ = connection.Close(context.Background()) })

	return connection
}

func execute(t *testing.T, url, statement string) {
	t.Helper()

	_, err := connect(t, url).Exec(t.Context(), statement)
	require.NoError(t, err)
}

func query(t *testing.T, url, expression string) string {
	t.Helper()

	var value string
	require.NoError(t, connect(t, url).QueryRow(t.Context(), "SELECT ("+expression+")::text").Scan(&value))

	return value
}

func clusterIn(dataDir string) string { return filepath.Join(dataDir, "postgres", "cluster") }

func readFile(t *testing.T, path ...string) string {
	t.Helper()

	content, err := os.ReadFile(filepath.Join(path...))
	require.NoError(t, err)

	return strings.TrimSpace(string(content))
}

func writeFile(t *testing.T, path, content string) {
	t.Helper()

	require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o755))
	require.NoError(t, os.WriteFile(path, []byte(content), 0o755))
}

func number(t *testing.T, text string) int {
	t.Helper()

	value, err := strconv.Atoi(text)
	require.NoError(t, err)

	return value
}

func eventually(t *testing.T, condition func() bool) {
	t.Helper()

	require.Eventually(t, condition, waitTimeout, time.Millisecond)
}

// publicDir is open to the user who runs PostgreSQL in place of root.
func publicDir(t *testing.T) string {
	t.Helper()

	dir := t.TempDir()
	require.NoError(t, os.Chmod(dir, 0o755))
	require.NoError(t, os.Chmod(filepath.Dir(dir), 0o755))

	return dir
}
