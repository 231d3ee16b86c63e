package smtp

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/dakik-dev/dakik/internal/mail"
)

// Folder is the mail.Mailer of a dry run. It writes each mail to an .eml file that only its owner can read.
type Folder struct {
	directory string
}

// NewFolder creates the directory if need be, and checks that it can be written to.
func NewFolder(directory string) (*Folder, error) {
	folder := &Folder{directory: directory}

	if err := os.MkdirAll(directory, 0o700); err != nil {
		return nil, fmt.Errorf("--mail-dry-run must name a folder: %w", err)
	}

	probe, err := folder.write(encodedMessage{})
	if err == nil {
		err = os.Remove(probe)
	}

	if err != nil {
		return nil, fmt.Errorf("cannot write to the folder of --mail-dry-run: %w", err)
	}

	return folder, nil
}

// Session returns a session into the folder.
func (f *Folder) Session() mail.Session {
	return folderSession{f}
}

// write names the file by the time and a random number, and never takes a name that is in use.
func (f *Folder) write(message encodedMessage) (path string, err error) {
	file, err := os.CreateTemp(f.directory, time.Now().UTC().Format("20060102T150405.000000Z")+"-*.eml")
	if err != nil {
		return "", err
	}

	if err := errors.Join(message.writeTo(file), file.Close()); err != nil {
		_ = os.Remove(file.Name())

		return "", err
	}

	return file.Name(), nil
}

type folderSession struct {
	folder *Folder
}

func (folderSession) Ready(ctx context.Context) error { return ctx.Err() }

func (s folderSession) Send(ctx context.Context, message mail.Message) mail.Receipt {
	encoded, err := encode(message)
	if err != nil {
		return notSent(err)
	}

	if err := contextErr(ctx); err != nil {
		return notSent(err)
	}

	path, err := s.folder.write(encoded)
	if err != nil {
		return notSent(fmt.Errorf("cannot write to the folder of --mail-dry-run: %w", err))
	}

	return mail.Receipt{Outcome: mail.Accepted, Reply: "dry run: not sent, but written to " + filepath.Base(path)}
}

func (folderSession) Close() {}
