package codec

import (
	"context"
	"io"

	"google.golang.org/protobuf/proto"

	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
)

// MarshalWrite decodes the commands that a gateway's stream has left as the log stores them. Such a message has nothing but
// unknown fields, which the binary codec copies and protojson would leave out.
func (c jsonCodec) MarshalWrite(ctx context.Context, into io.Writer, message any) error {
	if response, ok := message.(*automationv1.ReceiveCommandsResponse); ok && len(response.ProtoReflect().GetUnknown()) > 0 {
		decoded := &automationv1.ReceiveCommandsResponse{}
		if err := proto.Unmarshal(response.ProtoReflect().GetUnknown(), decoded); err != nil {
			return err
		}

		message = decoded
	}

	return c.JSONCodec.MarshalWrite(ctx, into, message)
}
