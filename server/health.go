package server

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"time"

	connectv1 "connectrpc.com/connect"
	"connectrpc.com/grpchealth"

	"github.com/dakik-dev/dakik/internal/coalesce"
	"github.com/dakik-dev/dakik/internal/postgres"
)

const pingTimeout = 2 * time.Second

func serveLiveness(response http.ResponseWriter, _ *http.Request) {
	fmt.Fprintln(response, "ok")
}

// readiness answers /readyz and gRPC health checks. A follower is as ready as the leader.
type readiness struct {
	serving context.Context
	// pings take one connection, however many ask.
	pings *coalesce.Queue[struct{}, struct{}]
}

func newReadiness(serving context.Context, db *postgres.DB) readiness {
	ping := func(ctx context.Context, requests []struct{}) ([]struct{}, error) {
		ctx, cancel := context.WithTimeout(ctx, pingTimeout)
		defer cancel()

		return requests, db.Ping(ctx)
	}

	return readiness{serving: serving, pings: &coalesce.Queue[struct{}, struct{}]{Serve: ping}}
}

// problem is empty while the replica can serve calls.
func (r readiness) problem(ctx context.Context) string {
	if r.serving.Err() != nil {
		return "shutting down"
	}

	ctx, cancel := context.WithTimeout(ctx, pingTimeout)
	defer cancel()

	if _, err := r.pings.Do(ctx, struct{}{}); err != nil {
		return "the database does not answer"
	}

	return ""
}

func (r readiness) ServeHTTP(response http.ResponseWriter, request *http.Request) {
	if problem := r.problem(request.Context()); problem != "" {
		http.Error(response, problem, http.StatusServiceUnavailable)

		return
	}

	serveLiveness(response, request)
}

func (r readiness) Check(ctx context.Context, request *grpchealth.CheckRequest) (*grpchealth.CheckResponse, error) {
	if request.Service != "" && !slices.Contains(services, request.Service) {
		return nil, connectv1.NewError(connectv1.CodeNotFound, fmt.Errorf("there is no service %.200q", request.Service))
	}

	if r.problem(ctx) != "" {
		return &grpchealth.CheckResponse{Status: grpchealth.StatusNotServing}, nil
	}

	return &grpchealth.CheckResponse{Status: grpchealth.StatusServing}, nil
}
