package server_test

import (
	"net/http"
	"regexp"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/dakik-dev/dakik/internal/dakiktest"
)

func TestThePanelsRoutesGetItsIndex(t *testing.T) {
	t.Parallel()

	server := dakiktest.Start(t)

	for _, path := range []string{"/", "/jobs/88", "/devices/pump.1", "/mail/2026-01-05?tab=excluded", "/no-such-page"} {
		page := fetch(t, server, http.MethodGet, path, "")

		require.Equal(t, http.StatusOK, page.status, path)
		require.Contains(t, page.body, `<div id="root">`, path)
		require.Equal(t, "no-cache", page.header.Get("Cache-Control"), path)
	}
}

func TestWhatIsNotThePanelsIsNotFound(t *testing.T) {
	t.Parallel()

	server := dakiktest.Start(t)

	for _, path := range []string{"/assets", "/assets/", "/assets/gone-1234.js", "/favicon.ico", "/dakik.admin.v1.AdminService/Nothing"} {
		missing := fetch(t, server, http.MethodGet, path, "")

		require.Equal(t, http.StatusNotFound, missing.status, path)
		require.NotContains(t, missing.header.Get("Cache-Control"), "immutable", path)
	}

	require.Equal(t, http.StatusNotFound, post(t, server, "/dakik.admin.v1.NoService/Nothing", "{}").status)
	require.Equal(t, http.StatusNotFound, post(t, server, "/jobs", "{}").status)
}

func TestThePanelsAssetsAreCompressedAndKept(t *testing.T) {
	t.Parallel()

	server := dakiktest.Start(t)
	index := fetch(t, server, http.MethodGet, "/", "").body

	script := regexp.MustCompile(`src="(/assets/[^"]+)"`).FindStringSubmatch(index)
	require.NotNil(t, script)

	asset := fetch(t, server, http.MethodGet, script[1], "", "Accept-Encoding", "gzip")
	require.Equal(t, http.StatusOK, asset.status)
	require.Equal(t, "gzip", asset.header.Get("Content-Encoding"))
	require.Contains(t, asset.header.Get("Content-Type"), "javascript")
	require.Contains(t, asset.header.Get("Cache-Control"), "immutable")
}
