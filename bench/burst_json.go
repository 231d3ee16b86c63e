package main

import (
	"context"
	"fmt"
	"net/http"

	"connectrpc.com/connect/v2"
	"connectrpc.com/connect/v2/connecthttp"

	"github.com/dakik-dev/dakik/gen/dakik/automation/v1/automationv1connect"
)

// jsonBurst is a burst to a gateway that has Connect's JSON in place of protobuf. It does not answer.
func jsonBurst(ctx context.Context, r *rig) error {
	devices := r.size(burstSize)

	fmt.Printf("\n%d jobs due at one instant, to a gateway that reads JSON\n", devices)

	outcomes, err := outcomesInTurns[[]burstOutcome](r.runs, retryOnOverrun(r, func() (outcome burstOutcome, err error) {
		f, err := r.startFleet(ctx, devices)
		if err != nil {
			return outcome, err
		}

		transport := connecthttp.NewTransport(&http.Client{Transport: bearer(r.adminKey)}, f.url, connecthttp.WithProtoJSON())
		f.Gateway = automationv1connect.NewGatewayServiceClient(connect.NewClient(transport))

		g, err := f.connectGateway(ctx)
		if err != nil {
			return outcome, err
		}
		defer g.stop()

		if outcome, err = g.burst(ctx, g.leaveUnanswered); err != nil {
			return outcome, err
		}

		return outcome, g.verify(ctx, devices)
	}))
	if err != nil {
		return err
	}

	printArrivals(outcomes[0])
	printMemory(outcomes[0])

	return nil
}

// bearer sends its key with every request.
type bearer string

func (key bearer) RoundTrip(request *http.Request) (*http.Response, error) {
	request = request.Clone(request.Context())
	request.Header.Set("Authorization", "Bearer "+string(key))

	return http.DefaultTransport.RoundTrip(request)
}
