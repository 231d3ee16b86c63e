package auth

import (
	"net/url"
	"strings"
	"unicode"
	"unicode/utf8"
)

// maxPathBytes lets a path fit in a cookie.
const maxPathBytes = 2048

// LocalPath returns the text if a browser would take it for a path of this site, and otherwise "/".
func LocalPath(text string) string {
	// Browsers read a backslash as a slash and skip some control characters.
	misread := func(char rune) bool { return char == '\\' || char == utf8.RuneError || unicode.IsControl(char) }

	if len(text) > maxPathBytes || !strings.HasPrefix(text, "/") || strings.ContainsFunc(text, misread) {
		return "/"
	}

	// Two slashes begin a host, and those further on get to the front once "/." or "/a/.." is resolved.
	if path, _, _ := strings.Cut(text, "?"); strings.Contains(path, "//") {
		return "/"
	}

	if _, err := url.Parse(text); err != nil {
		return "/"
	}

	return text
}
