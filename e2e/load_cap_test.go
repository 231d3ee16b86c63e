//go:build e2e

package e2e

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	apiv1 "github.com/dakik-dev/dakik/gen/dakik/api/v1"
	notificationv1 "github.com/dakik-dev/dakik/gen/dakik/notification/v1"
)

// memoryCap is in MiB. It counts what has been mapped, so it is stricter than a container's.
const memoryCap = 512

// launchCapped runs a server that dies if it takes more memory than that.
func launchCapped(t *testing.T, mebibytes int, args ...string) *server {
	t.Helper()

	environment := append(os.Environ(), "DAKIK_LISTEN=127.0.0.1:0", "DAKIK_ADMIN_KEY="+adminKey,
		"GOMAXPROCS=2", fmt.Sprintf("GOMEMLIMIT=%dMiB", mebibytes/2))
	script := fmt.Sprintf(`ulimit -d %d && exec "$0" serve "$@"`, mebibytes<<10)

	return &server{process: launchProgram(t, environment, "bash", append([]string{"-c", script, binaries + "dakik"}, args...)...)}
}

func TestAServerThatPassesTheMemoryCapDies(t *testing.T) {
	s := launchCapped(t, memoryCap*3/8, "--database-url", startDatabase(t)).ready()

	_, err := s.Notification.ImportBlocklist(t.Context(), &notificationv1.ImportBlocklistRequest{
		Upload: &apiv1.Upload{Content: []byte(strings.Repeat("x", 42<<20))},
	})
	require.Error(t, err)
	s.await(`out of memory|cannot allocate memory|pthread_create failed`)
	require.Error(t, s.wait())
}
