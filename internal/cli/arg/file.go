package arg

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// MaxSourceBytes limits a .proto file or a template.
const MaxSourceBytes = 64 << 10

// ReadText returns a text file as UTF-8, without any byte order mark. The path - stands for input.
func ReadText(path string, input io.Reader, limit int) (string, error) {
	content, name, err := ReadBytes(path, input, limit)
	if err != nil {
		return "", err
	}

	source, _, err := transform.String(transform.Chain(unicode.BOMOverride(transform.Nop), encoding.UTF8Validator), string(content))
	if err != nil {
		return "", fmt.Errorf("%s is neither UTF-8 nor UTF-16 with a byte order mark; save it as UTF-8", name)
	}

	return source, nil
}

// ReadBytes returns a file of at most limit bytes, and what to call it in a message. The path - stands for input.
func ReadBytes(path string, input io.Reader, limit int) (content []byte, name string, err error) {
	name = "standard input"

	if path != "-" {
		file, err := os.Open(path)
		if err != nil {
			return nil, "", fmt.Errorf("cannot read %q: %w", path, errors.Unwrap(err))
		}
		defer file.Close()

		input, name = file, strconv.Quote(path)
	}

	content, err = io.ReadAll(io.LimitReader(input, int64(limit)+1))

	switch {
	case err != nil:
		return nil, "", fmt.Errorf("cannot read %s: %w", name, cmp.Or(errors.Unwrap(err), err))
	case len(content) <= limit:
		return content, name, nil
	case limit > 4<<20:
		return nil, "", fmt.Errorf("%s is larger than %d MiB, the limit for a file", name, limit>>20)
	default:
		return nil, "", fmt.Errorf("%s is larger than %d KiB, the limit for a file", name, limit>>10)
	}
}
