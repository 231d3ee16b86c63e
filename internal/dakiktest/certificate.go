package dakiktest

import (
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

// LoopbackCertificate returns httptest's certificate for the loopback address, and a file with it and its key.
func LoopbackCertificate(tb testing.TB) (tls.Certificate, string) {
	tb.Helper()

	server := httptest.NewTLSServer(nil)
	defer server.Close()

	certificate, file := server.TLS.Certificates[0], filepath.Join(tb.TempDir(), "both.pem")

	key, err := x509.MarshalPKCS8PrivateKey(certificate.PrivateKey)
	require.NoError(tb, err)
	require.NoError(tb, os.WriteFile(file, slices.Concat(
		pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate.Certificate[0]}),
		pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})), 0o600))

	return certificate, file
}
