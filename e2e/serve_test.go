//go:build e2e

package e2e

import (
	"crypto/tls"
	"crypto/x509"
	"net/http"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"connectrpc.com/connect/v2"
	"connectrpc.com/connect/v2/connecthttp"
	"github.com/stretchr/testify/require"

	"github.com/dakik-dev/dakik/client"
	adminv1 "github.com/dakik-dev/dakik/gen/dakik/admin/v1"
	"github.com/dakik-dev/dakik/gen/dakik/admin/v1/adminv1connect"
	apiv1 "github.com/dakik-dev/dakik/gen/dakik/api/v1"
	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/internal/dakiktest"
)

// readmeBlock returns the README's code block that holds text.
func readmeBlock(t *testing.T, text string) string {
	t.Helper()

	readme, err := os.ReadFile("../README.md")
	require.NoError(t, err)

	blocks := regexp.MustCompile("(?s)```sh\n(.*?)```").FindAllStringSubmatch(string(readme), -1)
	found := slices.IndexFunc(blocks, func(block []string) bool { return strings.Contains(block[1], text) })
	require.NotEqual(t, -1, found)

	return blocks[found][1]
}

func TestTheREADMEsJobSurvivesAKill(t *testing.T) {
	t.Parallel()

	folder := t.TempDir()
	first := launchServer(t, "--data-dir", folder).ready()
	printedKey := first.await(`export DAKIK_API_KEY=(\S+)\n`)
	environment := []string{"DAKIK_URL=" + first.url, "DAKIK_API_KEY=" + printedKey}

	curl := exec.CommandContext(t.Context(), "bash", "-ec", strings.ReplaceAll(readmeBlock(t, "buf curl"), "http://127.0.0.1:8080", first.url))
	curl.Env = append(os.Environ(), environment...)

	created, err := curl.CombinedOutput()
	require.NoError(t, err, string(created))
	require.Contains(t, string(created), `"commandType": "PUMP_START"`)

	gateway := launch(t, environment, "gateway")
	firstKey := gateway.await(`PUMP_START .* key=(\S+) `)

	first.Client, err = client.Dial(client.Config{URL: first.url, APIKey: printedKey})
	require.NoError(t, err)
	first.awaitAck(1, time.Time{})

	first.signal(syscall.SIGKILL)
	require.Error(t, first.wait())

	killed := time.Now()
	second := launchServer(t, "--data-dir", folder, "--listen", strings.TrimPrefix(first.url, "http://"), "--admin-key", adminKey).ready()
	second.awaitAck(1, killed)

	history := second.runs(1)
	require.Equal(t, firstKey, history[0].GetIdempotencyKey())
	require.Equal(t, automationv1.RunStatus_RUN_STATUS_ACKED, history[0].GetStatus())
	require.Equal(t, 1, strings.Count(gateway.printed(), firstKey))

	second.signal(syscall.SIGTERM)
	require.NoError(t, second.wait())
	require.NotContains(t, second.printed(), printedKey)
	require.NotContains(t, second.printed(), adminKey)
	require.NotContains(t, second.printed(), "level=ERROR")
}

func TestASecondServerLeavesAFolderInUseAlone(t *testing.T) {
	t.Parallel()

	folder := t.TempDir()
	first := launchServer(t, "--data-dir", folder, "--admin-key", adminKey).ready()

	second := launchServer(t, "--data-dir", folder)
	require.Error(t, second.wait())
	require.Contains(t, second.printed(), "in use")

	_, err := first.Admin.GetStatus(t.Context(), &adminv1.GetStatusRequest{})
	require.NoError(t, err)
}

func TestTLS(t *testing.T) {
	t.Parallel()

	certificate, both := dakiktest.LoopbackCertificate(t)

	roots := x509.NewCertPool()
	roots.AddCert(certificate.Leaf)
	trusting := &http.Client{Transport: &http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots}}}

	secure := launchServer(t, "--data-dir", t.TempDir(), "--admin-key", adminKey, "--tls-cert", both, "--tls-key", both).ready()
	require.Contains(t, secure.url, "https://")

	caller, err := client.Dial(client.Config{URL: secure.url, APIKey: adminKey, HTTPClient: trusting})
	require.NoError(t, err)

	_, err = caller.Admin.GetStatus(t.Context(), &adminv1.GetStatusRequest{})
	require.NoError(t, err)
}

func TestTheDemoTellsItsStory(t *testing.T) {
	t.Parallel()

	// What serve would obey must not lead the demo's mail away from its own mailbox.
	demo := launch(t, []string{"DAKIK_MAIL_DRY_RUN=" + t.TempDir()}, "dakik", "demo", "--for", "0")
	demo.await(`(?s) scheduled .* queued .* retried .* acked `)
	demo.await(`(?s) enabled .* approved .* finished `)

	_, mailbox := fetch(t, demo.await(`read it at (\S+)\n`))
	require.Contains(t, string(mailbox), "Happy birthday, Ayşe Yılmaz!")

	address, token, _ := strings.Cut(demo.await(`(http\S+/sign-in/link#\w+)\n`), "/sign-in/link#")
	signIn := adminv1connect.NewSignInServiceClient(connect.NewClient(connecthttp.NewTransport(http.DefaultClient, address)))

	signedIn, err := signIn.SignInWithLink(t.Context(), &adminv1.SignInWithLinkRequest{Token: token})
	require.NoError(t, err)
	require.Equal(t, []apiv1.Role{apiv1.Role_ROLE_ADMIN}, signedIn.GetCaller().GetRoles())

	demo.signal(syscall.SIGINT)
	require.NoError(t, demo.wait())
	require.Contains(t, demo.printed(), "Dispatch success")
}
