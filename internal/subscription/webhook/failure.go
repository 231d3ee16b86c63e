package webhook

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"slices"
	"syscall"
)

// explain puts an error of net/http in fixed words, since its own quote the URL and the answer.
func explain(err error) error {
	if failed, ok := errors.AsType[*net.OpError](err); ok && failed.Op == "proxyconnect" {
		return errors.New("the proxy of HTTPS_PROXY cannot be reached: " + reason(failed.Err))
	}

	return errors.New(reason(err))
}

func reason(err error) string {
	lookup, isLookup := errors.AsType[*net.DNSError](err)
	network, isNetwork := errors.AsType[net.Error](err)

	switch {
	case errors.Is(err, ErrForbidden):
		return "the host " + ErrForbidden.Error()
	case isLookup && lookup.IsNotFound:
		return "the host's name was not found"
	case isLookup:
		return "the host's name could not be looked up"
	case isNetwork && network.Timeout():
		return fmt.Sprintf("timeout: no answer came within %s", timeout)
	case errors.Is(err, syscall.ECONNREFUSED):
		return "the connection was refused"
	case errors.Is(err, syscall.EHOSTUNREACH), errors.Is(err, syscall.ENETUNREACH):
		return "there is no route to the host"
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF), errors.Is(err, syscall.ECONNRESET), errors.Is(err, syscall.EPIPE):
		return "the connection was closed before an answer came"
	case errors.Is(err, http.ErrSchemeMismatch), is[tls.RecordHeaderError](err):
		return "the URL says https, but the receiver does not speak TLS"
	case is[x509.HostnameError](err):
		return "the certificate is for another host"
	case is[x509.CertificateInvalidError](err):
		return "the certificate has expired, or is not valid"
	case is[*tls.CertificateVerificationError](err):
		return "the certificate is not trusted"
	case is[*net.OpError](err):
		return "the connection, or its TLS handshake, failed"
	default:
		return "the answer was not valid HTTP, or a proxy refused the connection"
	}
}

func is[Kind error](err error) bool {
	_, ok := errors.AsType[Kind](err)

	return ok
}

// StatusError is all that is kept of an answer that is no success.
type StatusError int

func (status StatusError) Error() string {
	text := fmt.Sprintf("the receiver answered with status %d", int(status))
	if status/100 == 3 {
		text += ", and redirects are not followed"
	}

	return text
}

// MayBeContent reports whether the receiver, or a firewall before it, may have refused what this message said.
func (status StatusError) MayBeContent() bool {
	return slices.Contains([]StatusError{
		http.StatusBadRequest, http.StatusForbidden, http.StatusRequestEntityTooLarge, http.StatusUnprocessableEntity,
	}, status)
}
