// Package remote connects a command to a server, and makes its calls: single, paged, polled or streamed.
//
// Every call has a timeout, and its error says what to do next. A request that must not happen twice always has an id,
// and if it may have taken effect, the command says so and exits with the status for an unknown outcome.
package remote

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/alecthomas/kong"
	"google.golang.org/protobuf/proto"

	"github.com/dakik-dev/dakik/client"
	"github.com/dakik-dev/dakik/internal/cli/arg"
	"github.com/dakik-dev/dakik/internal/cli/exit"
	"github.com/dakik-dev/dakik/internal/cli/output"
)

// Flags are embedded in each command that is a client of a server.
type Flags struct {
	URL     string       `group:"Server" env:"DAKIK_URL" default:"http://127.0.0.1:8080" help:"The server's address."`
	APIKey  string       `group:"Server" env:"DAKIK_API_KEY" placeholder:"KEY" help:"The key to call with."`
	Timeout arg.Duration `group:"Server" env:"DAKIK_TIMEOUT" default:"30s" help:"How long to wait for each answer."`
	JSON    bool         `group:"Server" env:"DAKIK_JSON" help:"Print the server's response as JSON."`
}

// AfterApply is Kong's hook. It gives the subcommands their *Server.
func (f *Flags) AfterApply(parsed *kong.Context, term output.Console) error {
	if f.Timeout == 0 {
		return errors.New("--timeout must be at least 1s")
	}

	dialed, err := client.Dial(client.Config{URL: f.URL, APIKey: f.APIKey})
	if err != nil {
		return err
	}

	parsed.Bind(&Server{
		Client: dialed, Printer: output.Printer{Console: term, JSON: f.JSON}, URL: strings.TrimRight(f.URL, "/ "), Timeout: time.Duration(f.Timeout),
	})

	return nil
}

// Server is a server's clients, and the printer of their responses.
type Server struct {
	*client.Client
	output.Printer

	// URL has no final slash, so that a path of the panel can follow it.
	URL     string
	Timeout time.Duration
	// mutated says that a request which must not happen twice has gone through.
	mutated bool
}

// Show is the printer's, except that a failure to print is not mistaken for a failed request.
func (r *Server) Show(response proto.Message, rows output.Table) error {
	err := r.Printer.Show(response, rows)
	if err == nil || !r.mutated {
		return err
	}

	return exit.Unknown(fmt.Errorf("%w; the request WENT THROUGH, so do not repeat it", err))
}

// Method is a unary call of a generated client.
type Method[Request, Response any] = func(context.Context, Request) (Response, error)

// Call makes one call, within the timeout.
func Call[Request, Response any](
	ctx context.Context, server *Server, send Method[Request, Response], request Request,
) (Response, error) {
	ctx, cancel := context.WithTimeout(ctx, server.Timeout)
	defer cancel()

	id := mutationID(request)

	response, err := send(ctx, request)
	if err == nil {
		server.mutated = server.mutated || id != ""

		return response, nil
	}

	// Whoever repeats a request that did get through would double it.
	if id != "" && MayHaveActed(err) {
		return response, exit.Unknown(fmt.Errorf("%w; the request MAY HAVE GONE THROUGH, so repeat it only with --request-id %s",
			CallError{Cause: err}, output.Escape(id)))
	}

	return response, CallError{Cause: err}
}

// mutationID returns the id of a request that must not happen twice. A dry run is not one.
func mutationID(request any) string {
	if dry, ok := request.(interface{ GetValidateOnly() bool }); ok && dry.GetValidateOnly() {
		return ""
	}

	if named, ok := request.(interface{ GetRequestId() string }); ok {
		return named.GetRequestId()
	}

	return ""
}

// RequestFlags belong to the requests that must not happen twice.
type RequestFlags struct {
	RequestID string `placeholder:"TEXT" help:"Makes the request safe to repeat: a repeat returns the first result."`
}

// RequestIDOrRandom makes up an id if none was given, so that a request whose response is lost can be repeated safely.
func (f RequestFlags) RequestIDOrRandom() string {
	return cmp.Or(f.RequestID, rand.Text())
}
