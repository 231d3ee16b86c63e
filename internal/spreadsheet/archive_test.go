package spreadsheet

import (
	"archive/zip"
	"bytes"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"
)

func TestAPartInUTF16CountsAsLargeAsItBecomes(t *testing.T) {
	const characters = 1 << 20

	text, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.Repeat("中", characters))
	require.NoError(t, err)

	var packed bytes.Buffer

	to := &repacker{to: zip.NewWriter(&packed)}
	require.NoError(t, to.write("part", []byte(text)))
	require.NoError(t, to.to.Close())

	from, err := newArchive(packed.Bytes())
	require.NoError(t, err)

	from.remaining = 5 * characters

	read, err := from.read("part")
	require.NoError(t, err)
	require.Len(t, read.content, 3*characters)
	require.Less(t, cap(read.content), 3*characters+2*bytes.MinRead, "the buffer has grown")

	_, err = from.read("part")
	require.Equal(t, newFileError(unpacksTooLarge), err)
}

func TestEmptyStylesAreBlankedInPlace(t *testing.T) {
	sheet := []byte(`<c r="A1" s=""/><x:c s="" t="s"><v> s=""</v></x:c><col s=""/><c s=''/>`)

	blankEmptyStyles(sheet)
	require.Equal(t, `<c r="A1"     /><x:c      t="s"><v> s=""</v></x:c><col s=""/><c     />`, string(sheet))
}
