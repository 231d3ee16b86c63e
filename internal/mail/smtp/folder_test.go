package smtp_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dakik-dev/dakik/internal/mail/smtp"
)

func TestAFolderGetsAPrivateFileForEachMail(t *testing.T) {
	directory := filepath.Join(t.TempDir(), "dry", "run")

	folder, err := smtp.NewFolder(directory)
	require.NoError(t, err)

	session := folder.Session()
	defer session.Close()

	assert.Equal(t, notSent, session.Send(&resumedContext{Context: t.Context()}, testMessage()).Outcome)
	assert.Contains(t, send(t, session, testMessage()).Reply, "dry run")
	requireAccepted(t, session)

	files, err := os.ReadDir(directory)
	require.NoError(t, err)
	require.Len(t, files, 2)
	assert.Regexp(t, `^[0-9TZ.-]+\.eml$`, files[0].Name())

	info, err := files[0].Info()
	require.NoError(t, err)
	assert.Equal(t, os.FileMode(0o600), info.Mode())

	path := filepath.Join(directory, files[0].Name())

	content, err := os.ReadFile(path)
	require.NoError(t, err)
	assert.Contains(t, string(content), "<ayse@example.org>")

	_, err = smtp.NewFolder(path)
	require.ErrorContains(t, err, "--mail-dry-run")

	require.NoError(t, os.RemoveAll(directory))
	assert.Equal(t, notSent, send(t, session, testMessage()).Outcome)
}
