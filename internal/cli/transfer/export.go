package transfer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	apiv1 "github.com/dakik-dev/dakik/gen/dakik/api/v1"
	"github.com/dakik-dev/dakik/internal/cli/arg"
	"github.com/dakik-dev/dakik/internal/cli/remote"
)

// ExportFlags belong to the commands that write a CSV file.
type ExportFlags struct {
	Output    string                    `short:"o" placeholder:"FILE" help:"Write this file, once the export is whole. Default: standard output."`
	Separator arg.Enum[apiv1.Separator] `placeholder:"NAME" help:"comma, or semicolon for Excel in Turkish. Default: comma."`
}

type chunk interface{ GetChunk() []byte }

// Export writes what a method of a generated client streams.
func Export[Request any, Response chunk, Stream remote.ResponseStream[Response]](
	ctx context.Context, server *remote.Server, flags ExportFlags, send func(context.Context, Request) (Stream, error), request Request,
) error {
	// DAKIK_JSON is there for every command, so only the flag is a mistake.
	if server.JSON && os.Getenv("DAKIK_JSON") == "" {
		return errors.New("an export is CSV, so --json does not apply")
	}

	return writeAtomically(flags.Output, server.Out, func(out io.Writer) error {
		for response, err := range remote.Responses(ctx, server, send, request) {
			if err != nil {
				return remote.CallError{Cause: err}
			}

			if _, err := out.Write(response.GetChunk()); err != nil {
				return err
			}
		}

		return nil
	})
}

// writeAtomically leaves an older file alone until the new one is complete. An empty path, or -, stands for output.
func writeAtomically(path string, out io.Writer, write func(io.Writer) error) error {
	if path == "" || path == "-" {
		return write(out)
	}

	// Renaming would put a file in the place of a device, a pipe or a link.
	if existing, err := os.Lstat(path); err == nil && !existing.Mode().IsRegular() {
		file, err := os.Create(path)
		if err != nil {
			return err
		}

		return cmp.Or(write(file), file.Close())
	}

	file, err := os.CreateTemp(filepath.Dir(path), ".dakik-export-*")
	if err != nil {
		return fmt.Errorf("cannot write %q: %w", path, errors.Unwrap(err))
	}
	defer os.Remove(file.Name())

	if err := cmp.Or(write(file), file.Close()); err != nil {
		return err
	}

	return os.Rename(file.Name(), path)
}
