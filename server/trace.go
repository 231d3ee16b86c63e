package server

import (
	"connectrpc.com/connect/v2"
	"connectrpc.com/otelconnect"
	"go.opentelemetry.io/otel/propagation"
	"go.opentelemetry.io/otel/trace"
)

// traceCalls gives each call a span. It comes before the key is checked, so a caller's trace is only linked to, and
// has no say in the sampling.
func traceCalls(traces trace.TracerProvider) connect.ServerInterceptor {
	if traces == nil {
		return func(next connect.ServerFunc) connect.ServerFunc { return next }
	}

	// It can fail only to set up its metrics.
	interceptor, _ := otelconnect.NewServerInterceptor(
		otelconnect.WithTracerProvider(traces), otelconnect.WithPropagator(propagation.TraceContext{}), otelconnect.WithoutMetrics())

	return interceptor
}
