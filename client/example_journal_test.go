package client_test

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log"
	"net/url"
	"os"
	"path/filepath"

	"github.com/dakik-dev/dakik/client"
	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
)

// journal wraps a handler so that it acts once per key even if the process is killed. A key's file is made
// before acting, and says "done" after a success. To outlast a power cut as well, sync the folder before acting.
// Delete files once they are older than your longest run of retries.
func journal(
	folder string,
	act func(context.Context, *automationv1.Command) error,
) func(context.Context, *automationv1.Command) error {
	return func(ctx context.Context, command *automationv1.Command) error {
		// A stop may be repeated, and must be if nobody knows whether it worked.
		if command.GetSafe() {
			return act(ctx, command)
		}

		path := filepath.Join(folder, url.QueryEscape(command.GetIdempotencyKey()))

		state, err := os.ReadFile(path)
		if string(state) == "done" {
			return nil
		}

		if !errors.Is(err, fs.ErrNotExist) {
			return errors.New("an earlier gateway may have acted on this command")
		}

		if err := os.WriteFile(path, nil, 0o600); err != nil {
			return &client.Failure{Code: "NO_JOURNAL", Message: err.Error()}
		}

		err = act(ctx, command)

		// If either write is lost, the empty file errs on the side of not acting again.
		if err == nil {
			_ = os.WriteFile(path, []byte("done"), 0o600)
		} else if failure, ok := errors.AsType[*client.Failure](err); ok && failure.Code != "ACK_TIMEOUT" {
			_ = os.Remove(path)
		}

		return err
	}
}

// The loop's memory dies with its process. A handler that keeps a journal covers the restart.
func ExampleClient_RunGateway_journal() {
	folder, err := os.MkdirTemp("", "journal")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(folder)

	startPump := func(context.Context, *automationv1.Command) error {
		fmt.Println("the pump starts")
		return nil
	}

	command := &automationv1.Command{IdempotencyKey: "88:2027-03-12T21:15:00Z"}

	for _, life := range []string{"before the crash:", "after the crash:"} {
		config := client.GatewayConfig{Handler: journal(folder, startPump)}

		fmt.Println(life, config.Handler(context.Background(), command))
	}

	// Output:
	// the pump starts
	// before the crash: <nil>
	// after the crash: <nil>
}
