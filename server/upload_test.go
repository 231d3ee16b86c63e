package server_test

import (
	"encoding/base64"
	"io"
	"net/http"
	"strings"
	"testing"

	"connectrpc.com/connect/v2"
	"connectrpc.com/connect/v2/connecthttp"
	"github.com/stretchr/testify/require"

	"github.com/dakik-dev/dakik/client"
	apiv1 "github.com/dakik-dev/dakik/gen/dakik/api/v1"
	notificationv1 "github.com/dakik-dev/dakik/gen/dakik/notification/v1"
	"github.com/dakik-dev/dakik/gen/dakik/notification/v1/notificationv1connect"
	"github.com/dakik-dev/dakik/internal/dakiktest"
	"github.com/dakik-dev/dakik/internal/spreadsheet"
)

const importBlocklist = notificationv1connect.NotificationServiceImportBlocklistProcedure

// fileOfSize has one address, and blanks after it.
func fileOfSize(size int) string {
	const start = "email\na@example.org\n"

	line := strings.Repeat(" ", 1023) + "\n"

	return (start + strings.Repeat(line, size/len(line)+1))[:size]
}

func asJSON(file string) string {
	return `{"upload": {"content": "` + base64.StdEncoding.EncodeToString([]byte(file)) + `"}}`
}

func sendFile(t *testing.T, to notificationv1connect.NotificationServiceClient, file string) error {
	t.Helper()

	_, err := to.ImportBlocklist(t.Context(), &notificationv1.ImportBlocklistRequest{Upload: &apiv1.Upload{Content: []byte(file)}})

	return err
}

// beginUpload sends the headers, and leaves the body to the test.
func beginUpload(t *testing.T, server *dakiktest.Server, key string) (body *io.PipeWriter, status <-chan int) {
	t.Helper()

	source, body := io.Pipe()
	t.Cleanup(func() { _ = body.Close() })

	request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, server.URL+importBlocklist, source)
	require.NoError(t, err)
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("Authorization", "Bearer "+key)

	answered := make(chan int, 1)

	go func() {
		defer close(answered)

		if response, err := server.HTTP.Do(request); err == nil {
			answered <- response.StatusCode

			_ = response.Body.Close()
		}
	}()

	return body, answered
}

func TestOnlyAnUploadMayPassFourMiB(t *testing.T) {
	t.Parallel()

	server := dakiktest.Start(t)

	got := post(t, server, importBlocklist, asJSON(fileOfSize(spreadsheet.MaxBytes)))
	require.Equal(t, http.StatusOK, got.status, got.body)

	require.ErrorContains(t, sendFile(t, server.Notification, fileOfSize(spreadsheet.MaxBytes+1)), "larger than 32 MiB")

	err := sendFile(t, server.Notification, fileOfSize(50<<20))
	requireReason(t, err, connect.CodeResourceExhausted, apiv1.ErrorReason_ERROR_REASON_REQUEST_TOO_LARGE)
	require.ErrorContains(t, err, "larger than 32 MiB")

	_, err = server.Notification.AddToBlocklist(t.Context(), &notificationv1.AddToBlocklistRequest{Note: fileOfSize(5 << 20)})
	require.ErrorContains(t, err, "larger than 4 MiB")
}

func TestAnUploadWithoutTheRoleIsRefusedBeforeItsBodyComes(t *testing.T) {
	t.Parallel()

	server := dakiktest.Start(t)

	for key, expected := range map[string]int{"": http.StatusUnauthorized, server.NewKey("v", viewer).GetSecret(): http.StatusForbidden} {
		_, status := beginUpload(t, server, key)
		require.Equal(t, expected, <-status)
	}
}

func TestAThirdUploadAtOnceIsRefused(t *testing.T) {
	t.Parallel()

	server := dakiktest.Start(t)

	var finishes []func()

	for range 2 {
		body, status := beginUpload(t, server, server.AdminKey)

		// This is more than the connection buffers, so the server is reading by the time that it has gone.
		_, err := io.WriteString(body, strings.Repeat(" ", 8<<20))
		require.NoError(t, err)

		finishes = append(finishes, func() {
			_, err := io.WriteString(body, asJSON("a@example.org"))
			require.NoError(t, err)
			require.NoError(t, body.Close())
			require.Equal(t, http.StatusOK, <-status)
		})
	}

	requireReason(t, sendFile(t, server.Notification, "a@example.org"), connect.CodeUnavailable, apiv1.ErrorReason_ERROR_REASON_TOO_MANY_UPLOADS)

	for _, finish := range finishes {
		finish()
	}

	require.NoError(t, sendFile(t, server.Notification, "a@example.org"))
}

func TestTheLongestReportArrivesOverEveryProtocol(t *testing.T) {
	t.Parallel()

	server := dakiktest.Start(t)
	file := "email\n" + strings.Repeat("x\n\n", spreadsheet.MaxRows)

	for _, options := range [][]connecthttp.Option{nil, {connecthttp.WithGRPC()}, {connecthttp.WithGRPCWeb()}} {
		ctx, call := connect.NewClientContext(t.Context())
		call.RequestHeader().Set("Authorization", "Bearer "+server.AdminKey)

		_, err := notificationv1connect.NewNotificationServiceClient(connect.NewClient(connecthttp.NewTransport(server.HTTP, server.URL, options...))).
			ImportBlocklist(ctx, &notificationv1.ImportBlocklistRequest{Upload: &apiv1.Upload{Content: []byte(file)}})
		require.EqualValues(t, spreadsheet.MaxRows, client.TableReport(err).GetBadRowCount(), "%.300v", err)
	}
}
