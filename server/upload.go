package server

import (
	"context"
	"net/http"
	"time"

	"connectrpc.com/connect/v2"
	"connectrpc.com/connect/v2/connecthttp"
	"google.golang.org/protobuf/reflect/protoreflect"

	apiv1 "github.com/dakik-dev/dakik/gen/dakik/api/v1"
	"github.com/dakik-dev/dakik/internal/fault"
	"github.com/dakik-dev/dakik/internal/table"
)

const (
	// maxUploadRequestBytes has room for the largest file in JSON's base64, and for the fields around it.
	maxUploadRequestBytes = table.MaxBytes*4/3 + 1<<20
	// maxUploads at once, since each holds its file and its rows in memory.
	maxUploads = 4
	// uploadWithin keeps a stalled sender from holding one of those places for ever.
	uploadWithin = 10 * time.Minute
)

// takesUpload reports whether the method's request has a field for a file.
func takesUpload(spec connect.Spec) bool {
	method, ok := spec.Schema.(protoreflect.MethodDescriptor)
	if !ok {
		return false
	}

	field := method.Input().Fields().ByName("upload")

	return field != nil && field.Message() == (*apiv1.Upload)(nil).ProtoReflect().Descriptor()
}

func requestLimits(spec connect.Spec) []connecthttp.Option {
	if takesUpload(spec) {
		return []connecthttp.Option{connecthttp.WithReadMaxBytes(maxUploadRequestBytes)}
	}

	return []connecthttp.Option{connecthttp.WithReadMaxBytes(maxRequestBytes)}
}

// limitUploads runs before the request is read. It does not queue: on HTTP/2, a body that waits unread can hold up
// the other calls on its connection.
func limitUploads() connect.ServerInterceptor {
	places := make(chan struct{}, maxUploads)

	return func(next connect.ServerFunc) connect.ServerFunc {
		return func(ctx context.Context, spec connect.Spec, stream connect.ServerStream) error {
			if !takesUpload(spec) {
				return next(ctx, spec, stream)
			}

			select {
			case places <- struct{}{}:
				defer func() { <-places }()

				return next(ctx, spec, stream)
			default:
				return fault.New(apiv1.ErrorReason_ERROR_REASON_TOO_MANY_UPLOADS,
					"the server is busy with %d other files, and imported nothing; try again shortly", maxUploads)
			}
		}
	}
}

// timeUploads bounds how long the body of an upload may take to arrive.
func timeUploads(api *connect.Server, next http.Handler) http.Handler {
	uploads := map[string]bool{}
	for spec := range api.Specs() {
		uploads[spec.Procedure] = takesUpload(spec)
	}

	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if uploads[r.URL.Path] {
			_ = http.NewResponseController(w).SetReadDeadline(time.Now().Add(uploadWithin)) // Every net/http server can.
		}

		next.ServeHTTP(w, r)
	})
}
