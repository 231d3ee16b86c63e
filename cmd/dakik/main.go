// Command dakik makes things happen on time, once, and on the record.
package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"

	"github.com/alecthomas/kong"
)

type commandLine struct {
	Serve   serveCommand   `cmd:"" help:"Migrate the database, then serve."`
	Demo    demoCommand    `cmd:"" help:"Watch simulated devices at work, on a throwaway database."`
	Version versionCommand `cmd:"" help:"Print the version."`
}

// console is where a command reads and writes.
type console struct {
	in       io.Reader
	out, err io.Writer
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)

	// The first signal drains; a second one kills.
	context.AfterFunc(ctx, stop)

	if err := run(ctx, os.Args[1:], console{in: os.Stdin, out: os.Stdout, err: os.Stderr}); err != nil {
		fmt.Fprintln(os.Stderr, "dakik:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, args []string, terminal console) error {
	parser, err := kong.New(&commandLine{},
		kong.Name("dakik"),
		kong.Description("Dakik makes things happen on time, once, and on the record."),
		kong.DefaultEnvars("DAKIK"),
		kong.ConfigureHelp(kong.HelpOptions{Compact: true, NoExpandSubcommands: true}),
		kong.Writers(terminal.out, terminal.err),
		kong.BindTo(ctx, (*context.Context)(nil)),
		kong.Bind(terminal),
	)
	if err != nil {
		return err
	}

	if len(args) == 0 {
		args = []string{"--help"}
	}

	chosen, err := parser.Parse(args)
	if err != nil {
		return fmt.Errorf("%w (see --help)", err)
	}

	return chosen.Run()
}
