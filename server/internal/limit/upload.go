package limit

import (
	"context"

	"connectrpc.com/connect/v2"
	"google.golang.org/protobuf/reflect/protoreflect"

	apiv1 "github.com/dakik-dev/dakik/gen/dakik/api/v1"
	"github.com/dakik-dev/dakik/internal/api/apierror"
)

// maxUploads at once, since each holds its file and its rows in memory.
const maxUploads = 2

// takesUpload reports whether the method's request has a field for a file.
func takesUpload(spec connect.Spec) bool {
	method, ok := spec.Schema.(protoreflect.MethodDescriptor)
	if !ok {
		return false
	}

	field := method.Input().Fields().ByName("upload")

	return field != nil && field.Message() == (*apiv1.Upload)(nil).ProtoReflect().Descriptor()
}

// Uploads rejects an upload, before its request is read, while too many others run. It does not queue: on HTTP/2, a
// body that waits unread can block the other calls on its connection.
func Uploads() connect.ServerInterceptor {
	slots := make(chan struct{}, maxUploads)

	return func(next connect.ServerFunc) connect.ServerFunc {
		return func(ctx context.Context, spec connect.Spec, stream connect.ServerStream) error {
			if !takesUpload(spec) {
				return next(ctx, spec, stream)
			}

			select {
			case slots <- struct{}{}:
				defer func() { <-slots }()

				return next(ctx, spec, stream)
			default:
				return apierror.New(apiv1.ErrorReason_ERROR_REASON_TOO_MANY_UPLOADS,
					"the server is busy with %d other files, and imported nothing; try again shortly", maxUploads)
			}
		}
	}
}
