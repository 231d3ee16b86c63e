package smtp

import (
	"cmp"
	"errors"
	"net"
	"net/url"
	"strconv"
	"strings"
)

type encryption int

const (
	startTLS encryption = iota
	implicitTLS
	noTLS
)

// endpoint is what --smtp-url says.
type endpoint struct {
	host, address  string
	encryption     encryption
	user, password string
	// mechanism is empty when the server's offer decides.
	mechanism string
}

// parseEndpoint quotes nothing in its errors: an unescaped password can end up in any part of a URL.
func parseEndpoint(text string) (endpoint, error) {
	parsed, err := url.Parse(text)
	if err != nil || parsed.Hostname() == "" || parsed.Scheme != "smtp" && parsed.Scheme != "smtps" ||
		parsed.Path != "" && parsed.Path != "/" || parsed.Fragment != "" {
		return endpoint{}, errors.New("--smtp-url must look like smtp://user:password@host:587 or " +
			"smtps://user:password@host:465, with any / ? # % or space in the user or password percent-encoded")
	}

	e := endpoint{host: parsed.Hostname(), user: parsed.User.Username()}
	e.password, _ = parsed.User.Password()

	port := cmp.Or(parsed.Port(), "587")
	if parsed.Scheme == "smtps" {
		e.encryption, port = implicitTLS, cmp.Or(parsed.Port(), "465")
	}

	if number, err := strconv.ParseUint(port, 10, 16); err != nil || number == 0 {
		return endpoint{}, errors.New("the port in --smtp-url must be between 1 and 65535")
	}

	e.address = net.JoinHostPort(e.host, port)

	for parameter := range strings.FieldsFuncSeq(parsed.RawQuery, func(r rune) bool { return r == '&' }) {
		switch {
		case parameter == "tls=none" && e.encryption == startTLS:
			e.encryption = noTLS
		case (parameter == "auth=plain" || parameter == "auth=login") && e.mechanism == "":
			e.mechanism = strings.ToUpper(strings.TrimPrefix(parameter, "auth="))
		default:
			return endpoint{}, errors.New("--smtp-url takes only these parameters, once each: " +
				"tls=none (not with smtps://), and auth=plain or auth=login")
		}
	}

	return e, nil
}

func (e endpoint) checkLogin(oauth bool) error {
	switch {
	case oauth && e.user == "":
		return errors.New("with --smtp-oauth-token-url, --smtp-url must name the mailbox that logs in, " +
			"as in smtp://dakik%40example.org@host:587")
	case oauth && (e.password != "" || e.mechanism != ""):
		return errors.New("with --smtp-oauth-token-url, --smtp-url takes neither a password nor auth=")
	case !oauth && (e.user == "") != (e.password == ""):
		return errors.New("--smtp-url needs both a user and a password, or a user and --smtp-oauth-token-url, or neither")
	case e.user == "" && e.mechanism != "":
		return errors.New("auth= in --smtp-url needs a user and a password")
	default:
		return nil
	}
}
