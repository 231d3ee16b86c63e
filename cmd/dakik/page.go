package main

import (
	"context"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
)

const largestPage = 1000

type limitFlag struct {
	Limit uint32 `default:"50" help:"How many to show at most; 0 is all."`
}

type page interface {
	proto.Message
	GetNextPageToken() string
}

// listPages follows a list call's pages until it has limit items, or all of them if limit is 0, and returns them as one
// page. By the API's conventions, the paging fields have the same names everywhere and the items are field 1.
func listPages[Request proto.Message, Response page](
	ctx context.Context, server *remote, send method[Request, Response], request Request, limit uint32,
) (Response, error) {
	var whole Response

	whole = whole.ProtoReflect().New().Interface().(Response)

	for remaining := int64(limit); ; {
		size := int64(largestPage)
		if limit > 0 {
			size = min(size, remaining)
		}

		setField(request, "page_size", int32(size))
		setField(request, "page_token", whole.GetNextPageToken())

		next, err := call(ctx, server, send, request)
		if err != nil {
			return whole, err
		}

		proto.Merge(whole, next)
		setField(whole, "next_page_token", next.GetNextPageToken())

		items := next.ProtoReflect().Descriptor().Fields().ByNumber(1)
		remaining -= int64(next.ProtoReflect().Get(items).List().Len())

		if next.GetNextPageToken() == "" || limit > 0 && remaining <= 0 {
			return whole, nil
		}
	}
}

func setField(message proto.Message, name protoreflect.Name, value any) {
	reflected := message.ProtoReflect()
	reflected.Set(reflected.Descriptor().Fields().ByName(name), protoreflect.ValueOf(value))
}
