package remote

import (
	"context"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
)

const maxPageSize = 1000

// LimitFlag belongs to the commands that list.
type LimitFlag struct {
	Limit uint32 `default:"50" help:"How many to show at most; 0 is all."`
}

type page interface {
	proto.Message
	GetNextPageToken() string
}

// ListPages follows a list call's pages until it has limit items, or all of them if limit is 0, and returns them as one
// page. By the API's conventions, the paging fields have the same names everywhere and the items are field 1.
func ListPages[Request proto.Message, Response page](
	ctx context.Context, server *Server, send Method[Request, Response], request Request, limit uint32,
) (Response, error) {
	var whole Response

	whole = whole.ProtoReflect().New().Interface().(Response)

	for remaining := int64(limit); ; {
		size := int64(maxPageSize)
		if limit > 0 {
			size = min(size, remaining)
		}

		SetField(request, "page_size", int32(size))
		SetField(request, "page_token", whole.GetNextPageToken())

		next, err := Call(ctx, server, send, request)
		if err != nil {
			return whole, err
		}

		proto.Merge(whole, next)
		SetField(whole, "next_page_token", next.GetNextPageToken())

		items := next.ProtoReflect().Descriptor().Fields().ByNumber(1)
		remaining -= int64(next.ProtoReflect().Get(items).List().Len())

		if next.GetNextPageToken() == "" || limit > 0 && remaining <= 0 {
			return whole, nil
		}
	}
}

// SetField sets a message's field by name.
func SetField(message proto.Message, name protoreflect.Name, value any) {
	reflected := message.ProtoReflect()
	reflected.Set(reflected.Descriptor().Fields().ByName(name), protoreflect.ValueOf(value))
}
