//go:build e2e

package e2e

import (
	"context"
	"encoding/json"
	"errors"
	"log"
	"math/rand/v2"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/dakik-dev/dakik/client"
	workflowv1 "github.com/dakik-dev/dakik/gen/dakik/workflow/v1"
)

const journalVariable = "E2E_WORKER_JOURNAL"

// With that variable set, the test binary is a worker. This comes before TestMain, which would build the binaries.
func init() {
	path := os.Getenv(journalVariable)
	if path == "" {
		return
	}

	if err := work(path); err != nil {
		log.Fatal(err)
	}

	os.Exit(0)
}

// failurePlan is an execution's input. It names the step that fails for good, and the one whose first attempts fail.
type failurePlan struct {
	Fails string `json:"fails"`
	Flaky string `json:"flaky"`
}

// action is a line of the journal, written as a handler begins.
type action struct {
	Execution int64
	Step      string
	Undo      bool
	Attempt   int32
	Key       string
}

func work(path string) error {
	// Each line is one appending write, so that all workers share the file, in order, and a kill loses nothing.
	journal, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	defer journal.Close()

	handler := client.Typed(func(_ context.Context, task *workflowv1.Task, input failurePlan) (done action, err error) {
		done = action{task.GetExecutionId(), task.GetStep(), task.GetUndo(), task.GetAttempt(), task.GetIdempotencyKey()}
		if err := json.NewEncoder(journal).Encode(done); err != nil {
			log.Fatal(err)
		}

		time.Sleep(rand.N(300 * time.Millisecond))

		switch {
		case done.Step == input.Flaky && done.Attempt == 1:
			return done, errors.New("stumbled")
		case done.Step == input.Fails && !done.Undo:
			return done, &client.Failure{Code: "DOOMED", Permanent: true}
		default:
			return done, nil
		}
	})

	dakik, err := client.Dial(client.Config{URL: os.Getenv("DAKIK_URL"), APIKey: adminKey})
	if err != nil {
		return err
	}

	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM)
	defer stop()

	return dakik.RunWorker(ctx, client.WorkerConfig{Handlers: map[string]client.TaskHandler{"do": handler, "undo": handler}, Concurrency: 4})
}
