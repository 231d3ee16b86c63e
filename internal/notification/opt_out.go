package notification

import (
	"strings"

	"github.com/dakik-dev/dakik/internal/notification/privacy"
)

// OptOutPath is where the server answers opt-out links. The token follows it.
const OptOutPath = "/opt-out/"

// optOutURL is the link with which an address opts out, and a sample for the empty address. It is empty without a
// public URL.
func (s *Service) optOutURL(current settings, address string) string {
	if !s.optOutLinks {
		return ""
	}

	return strings.TrimRight(s.publicURL, "/") + OptOutPath + privacy.Secret(current.Secret).Token(address)
}
