// Billing is the worker of the workflow in workflow.yaml.
//
//	dakik workflow apply examples/billing/workflow.yaml
//	DAKIK_API_KEY=KEY go run ./examples/billing
//	dakik execution start billing --input '{"meter": "M-1", "previous_kwh": 1200, "current_kwh": 1450}' --wait
//
// The account of the meter M-13 is frozen, so its invoice fails for good and its charge is reversed. Start the worker
// again with -frozen "", and dakik execution redrive bills it.
//
// The worker's key needs the worker role. DAKIK_URL names the server; the default is http://127.0.0.1:8080.
package main

import (
	"cmp"
	"context"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/dakik-dev/dakik/client"
	"github.com/dakik-dev/dakik/examples/billing/ledger"
)

func main() {
	frozen := flag.String("frozen", "M-13", "the `meter` whose account takes no invoices")

	flag.Parse()

	if err := run(*frozen); err != nil {
		fmt.Fprintln(os.Stderr, "billing:", err)
		os.Exit(1)
	}
}

func run(frozen string) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()

	dakik, err := client.Dial(client.Config{
		URL:    cmp.Or(os.Getenv("DAKIK_URL"), "http://127.0.0.1:8080"),
		APIKey: os.Getenv("DAKIK_API_KEY"),
	})
	if err != nil {
		return err
	}

	books := ledger.New(os.Stdout)
	books.SetFrozen(frozen, true)

	fmt.Fprintln(os.Stderr, "Waiting for tasks. Ctrl-C stops.")

	return dakik.RunWorker(ctx, client.WorkerConfig{Handlers: books.Handlers()})
}
