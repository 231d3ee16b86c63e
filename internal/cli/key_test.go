package cli

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	adminv1 "github.com/dakik-dev/dakik/gen/dakik/admin/v1"
)

func TestKeyFromCreationToRevocation(t *testing.T) {
	s := newShell(t)

	created := s.mustRun("key create --name night --role operator --role ROLE_GATEWAY,mail-admin")
	secret := strings.TrimSuffix(created.stdout, "\n")
	require.NotContains(t, created.stderr, secret)

	keys, err := s.Admin.ListApiKeys(t.Context(), &adminv1.ListApiKeysRequest{})
	require.NoError(t, err)
	requireFields(t, `{"name": "night", "roles": ["ROLE_OPERATOR", "ROLE_GATEWAY", "ROLE_MAIL_ADMIN"]}`, keys.GetApiKeys()[1])

	s.mustRun("job list --api-key", secret)
	require.Regexp(t, `2 +operator,gateway,mail-admin .* - +night`, s.mustRun("key list").stdout)

	s.mustRun("key revoke 2")
	s.requireError("revoked", "job list --api-key", secret)

	s.requireError("admin, operator, viewer", "key create --name night --role unspecified")
}

func TestAKeyCanBeLimitedToSomeDevices(t *testing.T) {
	s := newShell(t)

	created := s.mustRun("key create --name north --role viewer --device-label farm=north --device-label crop=peach")
	require.Contains(t, created.stderr, "only for the devices with crop=peach,farm=north")
	require.Regexp(t, `(?s)1 +admin +all .*2 +viewer +crop=peach,farm=north `, s.mustRun("key list").stdout)

	s.requireError("limited to the devices with crop=peach, farm=north", "status --api-key", strings.TrimSpace(created.stdout))
	s.requireError("not the role admin", "key create --name north --role admin --device-label farm=north")
}
