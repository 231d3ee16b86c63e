package smtp

import (
	"net/netip"
	"regexp"
	"strings"
)

const maxHostnameLength = 253

var (
	qualifiedName = regexp.MustCompile(`^([a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?\.)+[a-z]([a-z0-9-]{0,61}[a-z0-9])?$`)
	// placeholderName is what a machine is called until somebody names it. A strict server cannot look it up.
	placeholderName = regexp.MustCompile(`^localhost\.|\.(local|localdomain|localhost)$`)
)

// helloName is what EHLO calls this machine. RFC 5321 allows only a qualified name or an address literal.
func helloName(hostname string, local netip.Addr) string {
	hostname = strings.ToLower(strings.TrimSuffix(hostname, "."))
	if len(hostname) <= maxHostnameLength && qualifiedName.MatchString(hostname) && !placeholderName.MatchString(hostname) {
		return hostname
	}

	if local = local.Unmap().WithZone(""); local.Is6() {
		return "[IPv6:" + local.String() + "]"
	}

	return "[" + local.String() + "]"
}
