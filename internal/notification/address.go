package notification

import (
	"errors"
	"net/mail"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/net/idna"

	apiv1 "github.com/dakik-dev/dakik/gen/dakik/api/v1"
	"github.com/dakik-dev/dakik/internal/fault"
)

// The limits of RFC 5321.
const (
	maxMailboxLength = 64
	maxAddressLength = 254
)

var errNoAddress = errors.New("is empty")

// namedAddress is what mail programs put on the clipboard. Unlike a header, it may have a bare comma in the name.
var namedAddress = regexp.MustCompile(`^([^<>\r\n]*|"[^"\r\n]*" *)<([^<>]*)>$`)

var domainNames = idna.New(idna.MapForLookup(), idna.BidiRule(), idna.VerifyDNSLength(true))

// NormalizeAddress returns the one spelling under which an address is stored, compared and mailed: lower case, with
// the domain in punycode. Its errors do not quote the text.
func NormalizeAddress(text string) (string, error) {
	text = strings.TrimRight(trimBlanks(text), ";,")
	if text == "" {
		return "", errNoAddress
	}

	// A name that holds another address may be a second recipient.
	if named := namedAddress.FindStringSubmatch(text); named != nil {
		name, address := strings.Trim(named[1], ` "'`), trimBlanks(named[2])

		if !strings.Contains(name, "@") || strings.EqualFold(name, address) {
			text = address
		}
	}

	mailbox, domain, found := strings.Cut(strings.TrimPrefix(text, "mailto:"), "@")

	switch {
	case !found:
		return "", errors.New("has no @")
	case strings.Contains(domain, "@"):
		return "", errors.New("has more than one @; give one address")
	case strings.ContainsFunc(mailbox, func(letter rune) bool { return letter >= utf8.RuneSelf }):
		return "", errors.New("has a letter before the @ that is not ASCII")
	}

	domain, err := normalizeDomain(domain)
	if err != nil || !strings.Contains(domain, ".") && domain != "localhost" {
		return "", errors.New("has no valid domain after the @")
	}

	address := strings.ToLower(mailbox) + "@" + domain
	if len(mailbox) > maxMailboxLength || len(address) > maxAddressLength {
		return "", errors.New("is longer than an address can be")
	}

	// Some servers read % and ! as a route to another domain, which would get round the allowed ones.
	if parsed, err := mail.ParseAddress(address); err != nil || parsed.Address != address || strings.ContainsAny(mailbox, "%!") {
		return "", errors.New("has no valid mailbox name before the @")
	}

	return address, nil
}

// requestedAddress is NormalizeAddress for the email field of a request.
func requestedAddress(text string) (string, error) {
	address, err := NormalizeAddress(text)
	if err != nil {
		return "", fault.Field(apiv1.ErrorReason_ERROR_REASON_INVALID_ADDRESS, "email", "%v", err)
	}

	return address, nil
}

func normalizeDomain(text string) (string, error) {
	domain, err := domainNames.ToASCII(text)
	if err == nil && strings.HasSuffix(domain, ".") {
		return "", errors.New("a domain ends with a dot")
	}

	return domain, err
}

// normalizeAllowedDomain takes a domain or a wildcard, with or without an @ before it.
func normalizeAllowedDomain(text string) (string, error) {
	parent, wildcard := strings.CutPrefix(strings.TrimPrefix(trimBlanks(text), "@"), "*.")

	domain, err := normalizeDomain(parent)
	if wildcard {
		domain = "*." + domain
	}

	return domain, err
}

// inDomains expects the address and the domains to be normalised.
func inDomains(address string, allowed []string) bool {
	_, domain, _ := strings.Cut(address, "@")

	return slices.ContainsFunc(allowed, func(pattern string) bool {
		suffix, wildcard := strings.CutPrefix(pattern, "*")

		return domain == pattern || wildcard && strings.HasSuffix(domain, suffix)
	})
}

// trimBlanks also takes off the invisible characters that come along with a paste.
func trimBlanks(text string) string {
	return strings.TrimFunc(text, func(letter rune) bool { return unicode.IsSpace(letter) || unicode.Is(unicode.Cf, letter) })
}
