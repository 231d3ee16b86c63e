// Package server puts the domains on the wire: Connect, gRPC and gRPC-Web, with reflection, health and metrics, all
// on one handler. It is the service's insides, and may change in any release: programs use gen and client.
//
// A domain's unary methods already take and return the contract's messages, so a handler embeds them and adds only
// what needs Connect. Interceptors do the rest, in the order that New lists them.
package server

import (
	"compress/gzip"
	"context"
	"log/slog"
	"net/http"
	"strings"

	connectv1 "connectrpc.com/connect"
	"connectrpc.com/connect/v2"
	"connectrpc.com/connect/v2/connectgzip"
	"connectrpc.com/connect/v2/connecthttp"
	"connectrpc.com/grpchealth"
	"connectrpc.com/grpcreflect/v2"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promhttp"
	"go.opentelemetry.io/otel/trace"

	"github.com/dakik-dev/dakik/gen/dakik/admin/v1/adminv1connect"
	"github.com/dakik-dev/dakik/gen/dakik/automation/v1/automationv1connect"
	"github.com/dakik-dev/dakik/gen/dakik/notification/v1/notificationv1connect"
	"github.com/dakik-dev/dakik/gen/dakik/workflow/v1/workflowv1connect"
	"github.com/dakik-dev/dakik/internal/alert"
	"github.com/dakik-dev/dakik/internal/audit"
	"github.com/dakik-dev/dakik/internal/auth"
	"github.com/dakik-dev/dakik/internal/auth/oidc"
	"github.com/dakik-dev/dakik/internal/automation"
	"github.com/dakik-dev/dakik/internal/broker"
	"github.com/dakik-dev/dakik/internal/notification"
	"github.com/dakik-dev/dakik/internal/postgres"
	"github.com/dakik-dev/dakik/internal/subscription"
	"github.com/dakik-dev/dakik/internal/workflow"
	"github.com/dakik-dev/dakik/server/internal/codec"
	"github.com/dakik-dev/dakik/server/internal/httpauth"
	"github.com/dakik-dev/dakik/server/internal/limit"
	"github.com/dakik-dev/dakik/server/internal/validate"
)

const compressMinBytes = 1 << 10

var services = []string{
	adminv1connect.AdminServiceName,
	adminv1connect.SignInServiceName,
	automationv1connect.AutomationServiceName,
	automationv1connect.DeviceServiceName,
	automationv1connect.GatewayServiceName,
	notificationv1connect.NotificationServiceName,
	workflowv1connect.WorkerServiceName,
	workflowv1connect.WorkflowServiceName,
}

// Config is what the server serves.
type Config struct {
	DB            *postgres.DB
	Database      Database
	Keys          *auth.Keys
	Authenticator *auth.Authenticator
	Trail         *audit.Trail
	Alerts        *alert.Service
	Automation    *automation.Service
	Brokers       *broker.Service
	Notification  *notification.Service
	Subscriptions *subscription.Service
	Workflow      *workflow.Service
	// OIDC is nil if there is no provider.
	OIDC *oidc.Provider

	Logger  *slog.Logger
	Metrics prometheus.Gatherer
	// Traces is nil if there are to be none.
	Traces trace.TracerProvider

	Version string
	Replica string
	// PublicURL is where browsers reach the server.
	PublicURL string
	// CORSOrigins are the origins of the pages that may call the API with a key.
	CORSOrigins []string
}

// New returns the handler of every route. Once serving ends, the handler reports that it is not ready and ends its
// streams, but still answers unary calls, so that they can drain.
func New(serving context.Context, config Config) http.Handler {
	guard := httpauth.New(config.Authenticator, config.PublicURL)
	polls := longPolls{serving: serving, authenticator: config.Authenticator, guard: guard}

	api := connect.NewServer(
		traceCalls(config.Traces),
		unbufferStreams,
		mapErrors(config.Logger),
		guard.Authorize(serving),
		limit.Uploads(),
		validate.Requests,
		limit.Reads(config.DB.Size()),
	)
	adminv1connect.RegisterSignInServiceHandler(api,
		signInHandler{authenticator: config.Authenticator, guard: guard, mail: config.Notification, oidcAvailable: config.OIDC != nil})
	adminv1connect.RegisterAdminServiceHandler(api,
		adminHandler{Keys: config.Keys, Trail: config.Trail, Service: config.Alerts, subscriptions: config.Subscriptions, config: config})
	automationv1connect.RegisterAutomationServiceHandler(api, automationHandler{Service: config.Automation})
	automationv1connect.RegisterDeviceServiceHandler(api, deviceHandler{Service: config.Automation})
	automationv1connect.RegisterGatewayServiceHandler(api, gatewayHandler{Service: config.Automation, polls: polls})
	notificationv1connect.RegisterNotificationServiceHandler(api, notificationHandler{config.Notification})

	workflows := workflowHandler{Service: config.Workflow, polls: polls}
	workflowv1connect.RegisterWorkflowServiceHandler(api, workflows)
	workflowv1connect.RegisterWorkerServiceHandler(api, workflows)

	reflection := connect.NewServer()
	grpcreflect.Register(reflection, grpcreflect.WithNamer(grpcreflect.NamerFunc(func() []string {
		return append([]string{grpchealth.HealthV1ServiceName}, services...)
	})))

	ready := newReadiness(serving, config.Database)

	mux := http.NewServeMux()
	connecthttp.Mount(mux, api, connecthttp.WithCodecs(codec.Binary(), codec.JSON()),
		connecthttp.WithConditionalOptions(limit.RequestSize), connecthttp.WithCompressMinBytes(compressMinBytes),
		connecthttp.WithCompressors(connectgzip.New(connectgzip.WithLevel(gzip.BestSpeed))))
	connecthttp.Mount(mux, reflection, connecthttp.WithReadMaxBytes(limit.MaxPublicRequestBytes))
	mux.Handle(grpchealth.NewHandler(ready, connectv1.WithReadMaxBytes(limit.MaxPublicRequestBytes)))
	mux.HandleFunc("GET /healthz", serveLiveness)
	mux.Handle("GET /readyz", ready)
	mux.Handle("GET /metrics", promhttp.HandlerFor(config.Metrics, promhttp.HandlerOpts{CoalesceGather: true}))
	mux.Handle("/", servePanel())

	optOut := optOutHandler{optOuts: notification.NewOptOuts(config.Notification), logger: config.Logger}
	mux.Handle("GET "+notification.OptOutPath, optOut)
	mux.Handle("POST "+notification.OptOutPath, optOut)

	oidcRoutes := oidcHandler{
		provider: config.OIDC, authenticator: config.Authenticator, guard: guard, logger: config.Logger,
		callbackURL: strings.TrimRight(config.PublicURL, "/") + oidcCallbackPath,
	}
	mux.Handle("GET /oidc/start", oidcRoutes.redirect(oidcRoutes.start))
	mux.Handle("GET "+oidcCallbackPath, oidcRoutes.redirect(oidcRoutes.callback))

	return httpauth.ProtectBrowsers(config.PublicURL, httpauth.AllowOrigins(config.CORSOrigins, limit.Memory(mux)))
}
