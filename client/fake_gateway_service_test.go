package client_test

import (
	"context"
	"fmt"
	"log/slog"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"connectrpc.com/connect/v2"
	"connectrpc.com/connect/v2/connectinprocess"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/dakik-dev/dakik/client"
	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/gen/dakik/automation/v1/automationv1connect"
)

type handler = func(context.Context, *automationv1.Command) error

// fakeGatewayService is a GatewayService that does what a test tells it, with a gateway loop connected to it. It lives in
// a synctest bubble, where sleeping costs no time and a goroutine that is left over fails the test.
type fakeGatewayService struct {
	automationv1connect.UnimplementedGatewayServiceHandler

	messages chan []*automationv1.Command
	breaks   chan error
	stop     context.CancelFunc
	stopped  chan error

	mutex sync.Mutex
	// These refuse every call while they are set.
	streamErr, reportErr, keepErr error
	reportHangs, keepHangs        bool
	keeps                         []string
	silent, standby               bool
	open                          int
	opened                        []time.Time
	batches                       [][]*automationv1.Result
	acted                         []string
}

func newFakeGatewayService() *fakeGatewayService {
	return &fakeGatewayService{
		messages: make(chan []*automationv1.Command),
		breaks:   make(chan error),
		stopped:  make(chan error, 1),
	}
}

func (s *fakeGatewayService) start(t *testing.T, config client.GatewayConfig) *fakeGatewayService {
	t.Helper()

	server := connect.NewServer()
	automationv1connect.RegisterGatewayServiceHandler(server, s)

	dakik := client.Client{
		Gateway: automationv1connect.NewGatewayServiceClient(connect.NewClient(connectinprocess.New(server))),
	}

	act := config.Handler
	config.Logger = slog.New(slog.DiscardHandler)
	config.Handler = func(ctx context.Context, command *automationv1.Command) error {
		s.change(func() { s.acted = append(s.acted, fmt.Sprintf("%d/%d", command.GetRunId(), command.GetAttempt())) })

		return act(ctx, command)
	}

	var (
		ctx     context.Context
		running sync.WaitGroup
	)

	ctx, s.stop = context.WithCancel(t.Context())
	running.Go(func() { s.stopped <- dakik.RunGateway(ctx, config) })
	t.Cleanup(running.Wait)
	synctest.Wait()

	return s
}

func startGateway(t *testing.T, act handler) *fakeGatewayService {
	t.Helper()

	return newFakeGatewayService().start(t, client.GatewayConfig{Handler: act})
}

func (s *fakeGatewayService) ReceiveCommands(
	ctx context.Context,
	_ *automationv1.ReceiveCommandsRequest,
	stream automationv1connect.GatewayServiceReceiveCommandsServerStream,
) error {
	var (
		err             error
		silent, standby bool
		commands        []*automationv1.Command
		id              int
	)

	s.change(func() { s.opened, err, silent = append(s.opened, time.Now()), s.streamErr, s.silent })

	s.change(func() { s.open, id = s.open+1, len(s.opened) })
	defer s.change(func() { s.open-- })

	for err == nil {
		message := &automationv1.ReceiveCommandsResponse{Commands: commands, Standby: standby}
		if standby {
			message.StreamId = int64(id)
		}

		if !silent {
			err = stream.Send(message)
		}

		select {
		case commands = <-s.messages:
		case <-time.After(15 * time.Second):
			commands = nil
		case err := <-s.breaks:
			return err
		case <-ctx.Done():
			return ctx.Err()
		}

		s.change(func() { silent, standby = s.silent, s.standby })
	}

	return err
}

func (s *fakeGatewayService) ReportResults(
	ctx context.Context,
	request *automationv1.ReportResultsRequest,
) (*automationv1.ReportResultsResponse, error) {
	// The in-process transport encodes nothing, so what the wire would refuse is refused here.
	encoded, err := proto.Marshal(request)
	if err != nil || len(encoded) > 4<<20 || len(request.GetResults()) > 1000 {
		return nil, connect.NewError(connect.CodeInvalidArgument, "the batch is malformed or too large")
	}

	var hangs bool

	s.change(func() { err, hangs = s.reportErr, s.reportHangs })

	if hangs {
		<-ctx.Done()
		return nil, ctx.Err()
	}

	if err != nil {
		return nil, err
	}

	s.change(func() { s.batches = append(s.batches, request.GetResults()) })

	return &automationv1.ReportResultsResponse{}, nil
}

func (s *fakeGatewayService) KeepCommands(
	ctx context.Context,
	request *automationv1.KeepCommandsRequest,
) (*automationv1.KeepCommandsResponse, error) {
	// Over a wire, such a call would not arrive.
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}

	var (
		err   error
		hangs bool
	)

	s.change(func() {
		s.keeps = append(s.keeps, fmt.Sprint(request.GetStreamId(), request.GetRunIds()))
		err, hangs = s.keepErr, s.keepHangs
	})

	if hangs {
		<-ctx.Done()
		return nil, ctx.Err()
	}

	return &automationv1.KeepCommandsResponse{}, err
}

// keepCalls lists the calls of KeepCommands as the stream and the runs, including those that were refused.
func (s *fakeGatewayService) keepCalls() (calls []string) {
	s.change(func() { calls = slices.Clone(s.keeps) })

	return calls
}

func (s *fakeGatewayService) change(change func()) {
	s.mutex.Lock()
	defer s.mutex.Unlock()

	change()
}

// send returns once the gateway has done all that it can without time passing.
func (s *fakeGatewayService) send(commands ...*automationv1.Command) {
	for chunk := range slices.Chunk(commands, 1000) {
		s.messages <- chunk
	}

	synctest.Wait()
}

// setStandby tells the gateway whether a newer copy is served.
func (s *fakeGatewayService) setStandby(standby bool) {
	s.change(func() { s.standby = standby })
	s.messages <- nil

	synctest.Wait()
}

func (s *fakeGatewayService) openStreams() (open int) {
	s.change(func() { open = s.open })

	return open
}

// actions lists the calls of the handler as run/attempt.
func (s *fakeGatewayService) actions() (actions []string) {
	s.change(func() { actions = slices.Clone(s.acted) })

	return actions
}

func (s *fakeGatewayService) streams() (opened []time.Time) {
	s.change(func() { opened = slices.Clone(s.opened) })

	return opened
}

func (s *fakeGatewayService) results() (results []*automationv1.Result) {
	s.change(func() { results = slices.Concat(s.batches...) })

	return results
}

// answers lists the results as run/attempt and outcome.
func (s *fakeGatewayService) answers() (answers []string) {
	for _, result := range s.results() {
		outcome := "ok"
		if result.GetError() != nil {
			outcome = result.GetError().GetCode()
		}

		if result.GetError().GetPermanent() {
			outcome += " permanent"
		}

		answers = append(answers, fmt.Sprintf("%d/%d %s", result.GetRunId(), result.GetAttempt(), outcome))
	}

	return answers
}

// command expires in a minute.
func command(device string, run int64, attempt int32) *automationv1.Command {
	return &automationv1.Command{
		RunId:          run,
		DeviceId:       device,
		IdempotencyKey: fmt.Sprintf("%d:2027-03-12T21:15:00Z", run),
		Attempt:        attempt,
		ExpiresAt:      timestamppb.New(time.Now().Add(time.Minute)),
	}
}

// safe is command, for one that can do no harm.
func safe(device string, run int64, attempt int32) *automationv1.Command {
	stop := command(device, run, attempt)
	stop.Safe = true

	return stop
}

// burst is count commands, each for a device of its own.
func burst(firstRun int64, count int) []*automationv1.Command {
	commands := make([]*automationv1.Command, count)
	for index := range commands {
		run := firstRun + int64(index)
		commands[index] = command(fmt.Sprint("pump-", run), run, 1)
	}

	return commands
}

func pass(duration time.Duration) {
	time.Sleep(duration)
	synctest.Wait()
}

func succeed(context.Context, *automationv1.Command) error { return nil }

// after is a handler that takes its time, whatever becomes of its context.
func after(duration time.Duration, err error) handler {
	return func(context.Context, *automationv1.Command) error {
		time.Sleep(duration)
		return err
	}
}

var (
	errLowPressure = &client.Failure{Code: "LOW_PRESSURE", Message: "0.4 bar"}
	errUnavailable = connect.NewError(connect.CodeUnavailable, "no database")
)
