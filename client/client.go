package client

import (
	"context"
	"errors"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"

	"connectrpc.com/connect/v2"
	"connectrpc.com/connect/v2/connecthttp"

	"github.com/dakik-dev/dakik/gen/dakik/admin/v1/adminv1connect"
	"github.com/dakik-dev/dakik/gen/dakik/automation/v1/automationv1connect"
	"github.com/dakik-dev/dakik/gen/dakik/notification/v1/notificationv1connect"
	"github.com/dakik-dev/dakik/gen/dakik/workflow/v1/workflowv1connect"
)

// The answer to a batch of 1,000 can be many times Connect's default of 4 MiB.
const maxResponseBytes = 256 << 20

// Config says where Dakik is and who is calling. It may gain fields, so name the ones that you set.
type Config struct {
	// URL is the server's address, as in http://127.0.0.1:8080. It may have a path, for a server behind a proxy.
	URL string

	// APIKey goes with every call, without any white space around it. If it is empty, calls carry no key.
	APIKey string

	// HTTPClient is optional. Leave its Timeout at zero, since that would also cut streams short, and bound
	// calls with their contexts. The default honours the proxy variables and follows no redirects.
	HTTPClient *http.Client
}

// Client holds a client for each of Dakik's services. It is safe for concurrent use and needs no closing.
type Client struct {
	// Automation manages jobs, runs, holds and command types.
	Automation automationv1connect.AutomationServiceClient

	// Device manages devices, and tells what each is doing.
	Device automationv1connect.DeviceServiceClient

	// Gateway carries commands and results. Most gateways want [Client.RunGateway] instead.
	Gateway automationv1connect.GatewayServiceClient

	// Workflow manages definitions and executions.
	Workflow workflowv1connect.WorkflowServiceClient

	// Worker carries tasks and results. Most workers want [Client.RunWorker] instead.
	Worker workflowv1connect.WorkerServiceClient

	// Notification manages the daily mail.
	Notification notificationv1connect.NotificationServiceClient

	// Admin manages keys, and reads the audit trail and the status.
	Admin adminv1connect.AdminServiceClient
}

// Dial checks config and returns a client. It opens no connection, so a wrong address or key shows at the
// first call. Its errors quote neither the URL nor the key.
func Dial(config Config) (*Client, error) {
	address, err := baseURL(config.URL)
	if err != nil {
		return nil, err
	}

	key := strings.TrimSpace(config.APIKey)
	if strings.ContainsFunc(key, func(r rune) bool { return r < ' ' || r == 0x7f }) {
		return nil, errors.New("the API key has a line break or another control character inside it")
	}

	httpClient := config.HTTPClient
	if httpClient == nil {
		httpClient = newHTTPClient()
	}

	transport := connecthttp.NewTransport(httpClient, address, connecthttp.WithReadMaxBytes(maxResponseBytes))
	connection := connect.NewClient(transport, authorize(key))

	return &Client{
		Automation:   automationv1connect.NewAutomationServiceClient(connection),
		Device:       automationv1connect.NewDeviceServiceClient(connection),
		Gateway:      automationv1connect.NewGatewayServiceClient(connection),
		Workflow:     workflowv1connect.NewWorkflowServiceClient(connection),
		Worker:       workflowv1connect.NewWorkerServiceClient(connection),
		Notification: notificationv1connect.NewNotificationServiceClient(connection),
		Admin:        adminv1connect.NewAdminServiceClient(connection),
	}, nil
}

// baseURL never repeats its input in an error: that may hold a password, or be a key in the wrong variable.
func baseURL(text string) (string, error) {
	const example = ", as in http://127.0.0.1:8080"

	text = strings.TrimSpace(text)
	if text == "" {
		return "", errors.New("the server's URL is missing: give one" + example)
	}

	address, err := url.Parse(text)

	switch {
	case err != nil, address.Scheme != "http" && address.Scheme != "https", address.Hostname() == "":
		return "", errors.New("the server's URL must be http:// or https://, a host and an optional port" + example)
	case address.User != nil:
		return "", errors.New("the server's URL must not hold a user or a password: give the API key separately")
	case strings.ContainsAny(text, "?#"):
		return "", errors.New("the server's URL must not have a query or a fragment")
	}

	return strings.TrimRight(address.String(), "/"), nil
}

func authorize(key string) connect.ClientInterceptor {
	return func(next connect.ClientFunc) connect.ClientFunc {
		return func(ctx context.Context, spec connect.Spec) (connect.ClientStream, error) {
			if call, ok := connect.CallInfoForClientContext(ctx); ok && key != "" {
				call.RequestHeader().Set("Authorization", "Bearer "+key)
			}

			return next(ctx, spec)
		}
	}
}

func newHTTPClient() *http.Client {
	return &http.Client{
		// A redirect could take the key elsewhere, and would turn most calls into a GET without a body.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		Transport: &http.Transport{
			Proxy:               http.ProxyFromEnvironment,
			DialContext:         (&net.Dialer{Timeout: 10 * time.Second}).DialContext,
			TLSHandshakeTimeout: 10 * time.Second,
			IdleConnTimeout:     90 * time.Second,
			MaxIdleConnsPerHost: 64,
			ForceAttemptHTTP2:   true,

			// Without pings, a stream that is opened again would land on the same dead connection.
			HTTP2: &http.HTTP2Config{SendPingTimeout: 20 * time.Second, PingTimeout: 15 * time.Second},
		},
	}
}
