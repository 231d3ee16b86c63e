// Package demo puts a Dakik server to work with simulated devices, a fake mail server and staff service, and the example
// workflows, and prints what happens.
//
// It uses the public API and nothing else. Its scenarios decide only what the people do and how the devices behave.
// Every line about a run, a mail or a step comes from what the server says or sends, so a broken server shows.
package demo

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/dakik-dev/dakik/client"
	adminv1 "github.com/dakik-dev/dakik/gen/dakik/admin/v1"
	apiv1 "github.com/dakik-dev/dakik/gen/dakik/api/v1"
)

// Config says which server to use and where to print.
type Config struct {
	// URL is the address of a server with an empty database. It must keep serving until Run has returned.
	URL string
	// AdminKey creates the keys of the demo's users, and reads the status.
	AdminKey string
	// FakeServices has the staff service and the mail server that the server must be using.
	FakeServices *FakeServices
	// Out receives the output.
	Out io.Writer
	// SignInTimeout is how long the demo runs unless somebody has signed in to the panel by then. Zero has no limit.
	SignInTimeout time.Duration
}

// task is a piece of the demo that runs beside the others, until it is done or its context ends.
type task func(context.Context) error

// environment is what every scenario needs.
type environment struct {
	url     string
	admin   *client.Client
	mailbox *mailbox
	printer *printer
}

// Run runs the demo until ctx ends or SignInTimeout passes, then prints a summary and returns nil. It returns sooner
// only with an error.
func Run(ctx context.Context, config Config) error {
	admin, err := client.Dial(client.Config{URL: config.URL, APIKey: config.AdminKey})
	if err != nil {
		return err
	}

	ctx, end := context.WithCancel(ctx)
	defer end()

	// The deadline is kept from the server, which could otherwise end a stream just before ctx ends here.
	runCtx, stop := context.WithCancel(context.WithoutCancel(ctx))
	defer stop()
	defer context.AfterFunc(ctx, stop)()

	env := environment{url: config.URL, admin: admin, mailbox: config.FakeServices.mailbox, printer: &printer{out: config.Out}}

	if err = env.registerDevices(runCtx); err == nil {
		err = runConcurrently(runCtx, env.runDevices, env.runMail, env.runWorkflows, env.runSampleData, env.endUnlessVisited(config.SignInTimeout, end))
	}

	if err != nil && ctx.Err() == nil {
		return err
	}

	summarize(context.WithoutCancel(ctx), admin, config.Out)

	return nil
}

// runConcurrently runs tasks until all have returned. The first error stops the others, and is the one returned.
func runConcurrently(ctx context.Context, tasks ...task) error {
	group, groupCtx := errgroup.WithContext(ctx)

	for _, run := range tasks {
		group.Go(func() error { return run(groupCtx) })
	}

	err := group.Wait()

	return cmp.Or(context.Cause(ctx), err)
}

// sequence makes one task of several, which run one after another until one fails.
func sequence(tasks ...task) task {
	return func(ctx context.Context) error {
		for _, run := range tasks {
			if err := run(ctx); err != nil {
				return err
			}
		}

		return nil
	}
}

// dialAs returns a client with a new key that has one role.
func (e environment) dialAs(ctx context.Context, name string, role apiv1.Role) (*client.Client, error) {
	key, err := e.admin.Admin.CreateApiKey(ctx, &adminv1.CreateApiKeyRequest{Name: name, Roles: []apiv1.Role{role}})
	if err != nil {
		return nil, fmt.Errorf("create the key %q: %w", name, err)
	}

	return client.Dial(client.Config{URL: e.url, APIKey: key.GetSecret()})
}
