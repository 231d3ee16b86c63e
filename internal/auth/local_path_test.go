package auth_test

import (
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/dakik-dev/dakik/internal/auth"
)

var (
	localPaths   = []string{"/", "/mail/2027-03-01", "/jobs?search=https://a.example//b#top", "/devices/sera%2F1", "/devices/ığdır 1"}
	foreignPaths = []string{
		"", "jobs", "https://other.example", "//other.example", `/\other.example`, "/\t/other.example", "/.//other.example",
		"/a/..//other.example", "javascript:void(0)", " /jobs", "/jobs\r\nSet-Cookie: a=b", "/%zz", "/\xff", "/" + strings.Repeat("ş", 1024),
	}
)

func TestOnlyAPathOfThisSiteIsReturnedTo(t *testing.T) {
	for _, path := range localPaths {
		require.Equal(t, path, auth.LocalPath(path))
	}

	for _, text := range foreignPaths {
		require.Equal(t, "/", auth.LocalPath(text), text)
	}
}

func FuzzLocalPath(f *testing.F) {
	for _, text := range append(localPaths, foreignPaths...) {
		f.Add(text)
	}

	site := &url.URL{Scheme: "https", Host: "dakik.example.org"}

	f.Fuzz(func(t *testing.T, text string) {
		reached, err := site.Parse(auth.LocalPath(text))
		require.NoError(t, err)
		require.Equal(t, site.Host, reached.Host)
		require.False(t, strings.HasPrefix(reached.EscapedPath(), "//"))
	})
}
