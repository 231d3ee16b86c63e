package mail

import (
	"errors"
	"net/mail"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/idna"
)

// The limits of RFC 5321.
const (
	maxMailboxLength = 64
	maxAddressLength = 254
)

// The usual reasons why a text is not an address.
var (
	ErrNoAddress = errors.New("is empty")
	ErrNoAt      = errors.New("has no @")
	ErrSeveralAt = errors.New("has more than one @; give one address")
	ErrNotASCII  = errors.New("has a letter before the @ that is not ASCII, such as ı or ş")
	ErrNoDomain  = errors.New("has no valid domain after the @")
)

// namedAddress is what mail programs put on the clipboard. Unlike a header, it may have a bare comma in the name.
var namedAddress = regexp.MustCompile(`^([^<>\r\n]*|"[^"\r\n]*" *)<([^<>]*)>$`)

// dottedI undoes what a Turkish program makes of an i in upper case, and what other programs make of that in lower case.
// IDNA would keep the dot as an accent, and so name another domain.
var dottedI = strings.NewReplacer("İ", "i", "I\u0307", "i", "i\u0307", "i")

// ErrDotlessI is for a domain that is probably an ASCII one after a Turkish program put it in lower case. It could also be a
// real one, so neither reading is safe.
var ErrDotlessI = errors.New("has a dotless ı in its domain; write i, or the xn-- form if the domain really has that letter")

var domainNames = idna.New(idna.MapForLookup(), idna.BidiRule(), idna.VerifyDNSLength(true))

// NormalizeAddress returns the one spelling under which an address is stored, compared and mailed: lower case, with
// the domain in punycode. Its errors do not quote the text.
func NormalizeAddress(text string) (string, error) {
	text = strings.TrimRight(dottedI.Replace(TrimBlanks(text)), ";,")
	if text == "" {
		return "", ErrNoAddress
	}

	// A name that contains another address may be a second recipient.
	if named := namedAddress.FindStringSubmatch(text); named != nil {
		name, address := strings.Trim(named[1], ` "'`), TrimBlanks(named[2])

		if !strings.Contains(name, "@") || strings.EqualFold(name, address) {
			text = address
		}
	}

	mailbox, domain, found := strings.Cut(strings.TrimPrefix(text, "mailto:"), "@")

	switch {
	case !found:
		return "", ErrNoAt
	case strings.Contains(domain, "@"):
		return "", ErrSeveralAt
	case !isASCII(mailbox):
		return "", ErrNotASCII
	}

	domain, err := normalizeDomain(domain)
	if errors.Is(err, ErrDotlessI) {
		return "", err
	} else if err != nil || !strings.Contains(domain, ".") && domain != "localhost" {
		return "", ErrNoDomain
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

func normalizeDomain(text string) (string, error) {
	// IDNA would encode such bytes as a letter.
	if !utf8.ValidString(text) {
		return "", errors.New("a domain is not text")
	}

	if !isASCII(text) && isASCII(strings.ReplaceAll(text, "ı", "i")) {
		return "", ErrDotlessI
	}

	domain, err := domainNames.ToASCII(text)
	if err == nil && strings.HasSuffix(domain, ".") {
		return "", errors.New("a domain ends with a dot")
	}

	return domain, err
}

func isASCII(text string) bool {
	return !strings.ContainsFunc(text, func(char rune) bool { return char >= utf8.RuneSelf })
}

// NormalizeAllowedDomain takes a domain or a wildcard, with or without an @ before it.
func NormalizeAllowedDomain(text string) (string, error) {
	parent, wildcard := strings.CutPrefix(strings.TrimPrefix(dottedI.Replace(TrimBlanks(text)), "@"), "*.")

	domain, err := normalizeDomain(parent)
	if wildcard {
		domain = "*." + domain
	}

	return domain, err
}

// InDomains expects the address and the domains to be normalised.
func InDomains(address string, allowed []string) bool {
	_, domain, _ := strings.Cut(address, "@")

	return slices.ContainsFunc(allowed, func(pattern string) bool {
		suffix, wildcard := strings.CutPrefix(pattern, "*")

		return domain == pattern || wildcard && strings.HasSuffix(domain, suffix)
	})
}
