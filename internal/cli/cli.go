// Package cli parses the command line, and runs the command that it names.
//
// Each group of commands has a package whose name ends in cmd, and the other packages have what they share. Only
// servercmd opens a database or runs a server; the other commands go through the public API. Output and exit statuses
// are a contract with scripts, so the tests here drive every command as a user does, by its command line.
package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/alecthomas/kong"

	"github.com/dakik-dev/dakik/internal/cli/admincmd"
	"github.com/dakik-dev/dakik/internal/cli/automationcmd"
	"github.com/dakik-dev/dakik/internal/cli/exit"
	"github.com/dakik-dev/dakik/internal/cli/notificationcmd"
	"github.com/dakik-dev/dakik/internal/cli/output"
	"github.com/dakik-dev/dakik/internal/cli/remote"
	"github.com/dakik-dev/dakik/internal/cli/servercmd"
	"github.com/dakik-dev/dakik/internal/cli/workflowcmd"
)

// commandLine lists every command. Under one that is tagged env:"-", a flag reads a variable only if it names one.
type commandLine struct {
	Serve   servercmd.Serve `cmd:"" help:"Migrate the database, then serve."`
	Demo    servercmd.Demo  `cmd:"" help:"Watch simulated devices, workflows and the daily mail at work, on a throwaway database."`
	Version versionCommand  `cmd:"" help:"Print the version."`

	Backup   servercmd.Backup   `cmd:"" help:"Copy the database to a file, whether or not a server is running."`
	Restore  servercmd.Restore  `cmd:"" help:"Fill a new database from a backup, without repeating what has happened since."`
	WriteOff servercmd.WriteOff `cmd:"" help:"Make safe a database that other tools have restored, before any server starts on it."`
	Vouch    servercmd.Vouch    `cmd:"" help:"Say that a copied or upgraded database has lost nothing, as after pg_upgrade, so that it is not written off."`

	Device       automationcmd.Device         `cmd:"" env:"-" help:"Keep the list of devices, and see what each is doing."`
	Job          automationcmd.Job            `cmd:"" env:"-" help:"Schedule commands for devices."`
	Run          automationcmd.Run            `cmd:"" env:"-" help:"Send a command now, and see what became of each one."`
	Hold         automationcmd.Hold           `cmd:"" env:"-" help:"Keep commands back, for a rain day or an emergency."`
	Limit        automationcmd.Limit          `cmd:"" env:"-" help:"Cap how many pumps or zones are on at once, and space their starts."`
	Adjustment   automationcmd.Adjustment     `cmd:"" env:"-" help:"Scale the durations of jobs for a period."`
	Forecast     automationcmd.Forecast       `cmd:"" env:"-" help:"See when each watering will start, what it will wait for, and which will be lost."`
	Usage        automationcmd.Usage          `cmd:"" env:"-" help:"Sum the hours and the outputs of a period."`
	CommandType  automationcmd.CommandType    `cmd:"" env:"-" help:"See and add the kinds of command."`
	Workflow     workflowcmd.Workflow         `cmd:"" env:"-" help:"Apply workflow definitions, and see how they fare."`
	Execution    workflowcmd.Execution        `cmd:"" env:"-" help:"Start a workflow, follow it, and step in when it fails."`
	Notification notificationcmd.Notification `cmd:"" env:"-" help:"Set up, approve and trace the daily mail."`
	Alert        admincmd.Alert               `cmd:"" env:"-" help:"See what needs attention, and acknowledge losses."`
	Subscription admincmd.Subscription        `cmd:"" env:"-" help:"Be told of alerts by mail, in a chat or through a webhook."`
	Key          admincmd.Key                 `cmd:"" env:"-" help:"Create and revoke API keys."`
	Audit        admincmd.Audit               `cmd:"" env:"-" help:"See who changed what, newest first."`
	Status       admincmd.Status              `cmd:"" env:"-" help:"Show the open alerts, the leader, and how the service is doing against its targets."`
	Schedule     automationcmd.Schedule       `cmd:"" env:"-" help:"Try out a schedule, without a server."`
}

// Main runs the process's command line, and returns its exit status. release is empty unless the linker set it.
func Main(release string) int {
	args := os.Args[1:]
	ctx := untilSignalled(len(args) > 0 && args[0] == "serve")

	console := output.Console{In: os.Stdin, Out: os.Stdout, Err: os.Stderr, Interactive: output.IsTerminal(os.Stdin) && output.IsTerminal(os.Stderr)}
	err := run(ctx, buildVersion(release), args, console)
	if err == nil {
		return 0
	}

	if !errors.Is(err, exit.ErrLogged) {
		fmt.Fprintln(os.Stderr, "dakik:", err)
	}

	return exit.Status(err)
}

func run(ctx context.Context, version string, args []string, term output.Console) error {
	parser, err := newParser(ctx, version, term)
	if err != nil {
		return err
	}

	if len(args) == 0 {
		args = []string{"--help"}
	}

	parsed, err := parser.Parse(args)
	if err == nil {
		err = checkEmptyAndRepeatedFlags(parsed)
	}

	if err != nil {
		return exit.Usage(fmt.Errorf("%s (see --help)", output.Escape(remote.RedactKeys(err.Error(), args))))
	}

	if strings.HasPrefix(parsed.Command(), "notification ") {
		return notificationcmd.Reword(parsed.Run(), parsed.Flags())
	}

	return parsed.Run()
}

func newParser(ctx context.Context, version string, term output.Console) (*kong.Kong, error) {
	return kong.New(&commandLine{},
		kong.Name("dakik"),
		kong.Description("Dakik makes things happen on time, once, and on the record."),
		kong.PostBuild(func(parser *kong.Kong) error {
			inheritNoEnv(parser.Model.Node, false)

			return nil
		}),
		kong.DefaultEnvars("DAKIK"),
		kong.ConfigureHelp(kong.HelpOptions{Compact: true, NoExpandSubcommands: true}),
		kong.Writers(term.Out, term.Err),
		kong.BindTo(ctx, (*context.Context)(nil)),
		kong.Bind(term),
		kong.Vars{"version": version},
	)
}
