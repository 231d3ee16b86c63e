// Package panel holds the built panel, so that Go alone builds the product. `make panel` rebuilds it.
package panel

import "embed"

// Files holds the panel under dist.
//
//go:embed dist
var Files embed.FS
