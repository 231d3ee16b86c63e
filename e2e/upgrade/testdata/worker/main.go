// Worker prints its tasks. The handler double returns twice the input's number, and refuse fails for good.
package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"os/signal"
	"syscall"

	"github.com/dakik-dev/dakik/client"
	workflowv1 "github.com/dakik-dev/dakik/gen/dakik/workflow/v1"
)

type value struct {
	Number float64 `json:"number"`
}

func main() {
	dakik, err := client.Dial(client.Config{URL: os.Getenv("DAKIK_URL"), APIKey: os.Getenv("DAKIK_API_KEY")})
	if err != nil {
		log.Fatal(err)
	}

	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM)
	defer stop()

	handlers := map[string]client.TaskHandler{"double": client.Typed(handle), "refuse": client.Typed(handle)}
	if err := dakik.RunWorker(ctx, client.WorkerConfig{Handlers: handlers}); err != nil {
		log.Fatal(err)
	}
}

func handle(_ context.Context, task *workflowv1.Task, input value) (value, error) {
	if task.GetUndo() {
		fmt.Print("undo ")
	}

	fmt.Println(task.GetStep(), input.Number)

	if task.GetHandler() == "refuse" {
		return value{}, &client.Failure{Code: "REFUSED", Message: "as asked", Permanent: true}
	}

	return value{Number: 2 * input.Number}, nil
}
