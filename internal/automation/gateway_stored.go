package automation

import (
	"fmt"

	"google.golang.org/protobuf/encoding/protowire"

	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/internal/automation/rawevent"
	"github.com/dakik-dev/dakik/internal/eventlog"
)

// commandsField is the number of ReceiveCommandsResponse.commands.
const commandsField protowire.Number = 1

func parseCommands(entries []*eventlog.Entry) (commands []*rawevent.Command, err error) {
	parsed, commands := make([]rawevent.Command, len(entries)), make([]*rawevent.Command, len(entries))

	for i, entry := range entries {
		if parsed[i], err = rawevent.ParseCommand(entry.Stored); err != nil {
			return nil, fmt.Errorf("read event %d: %w", entry.Position, err)
		}

		commands[i] = &parsed[i]
	}

	return commands, nil
}

// storedCommands returns a message that has the commands as the log stores them, as unknown fields with the number of
// its commands. The binary encoding copies those, so a gateway gets an ordinary message. The server's JSON codec decodes them.
func storedCommands(commands []*rawevent.Command) *automationv1.ReceiveCommandsResponse {
	size := 0
	for _, command := range commands {
		size += protowire.SizeTag(commandsField) + protowire.SizeBytes(len(command.Encoded))
	}

	fields := make([]byte, 0, size)
	for _, command := range commands {
		fields = protowire.AppendBytes(protowire.AppendTag(fields, commandsField, protowire.BytesType), command.Encoded)
	}

	message := &automationv1.ReceiveCommandsResponse{}
	message.ProtoReflect().SetUnknown(fields)

	return message
}
