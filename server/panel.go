package server

import (
	"io/fs"
	"net/http"
	"path"
	"strings"

	"github.com/klauspost/compress/gzhttp"

	"github.com/dakik-dev/dakik/web/panel"
)

// servePanel answers whatever no other route does: with one of the panel's files, with its index, or with 404.
func servePanel() http.Handler {
	return gzhttp.GzipHandler(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		name := path.Join("dist", r.URL.Path)
		if isPanelRoute(r.URL.Path) {
			name = "dist/index.html"
		}

		_, err := fs.Stat(panel.Files, name)
		if err != nil || name == "dist/assets" || r.Method != http.MethodGet && r.Method != http.MethodHead {
			http.NotFound(w, r)

			return
		}

		// An asset's name holds its hash. The rest must be fetched anew, or an upgrade would go unseen.
		if path.Dir(name) == "dist/assets" {
			w.Header().Set("Cache-Control", "public, max-age=31536000, immutable")
		} else {
			w.Header().Set("Cache-Control", "no-cache")
		}

		http.ServeFileFS(w, r, panel.Files, name)
	}))
}

// isPanelRoute goes by the first segment, where files and services have a dot. Later ones may too: /devices/pump.1.
func isPanelRoute(urlPath string) bool {
	first, _, _ := strings.Cut(strings.TrimPrefix(urlPath, "/"), "/")

	return first != "assets" && !strings.Contains(first, ".")
}
