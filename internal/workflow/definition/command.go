package definition

import (
	"fmt"
	"maps"
	"slices"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/durationpb"
	"google.golang.org/protobuf/types/known/structpb"

	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	workflowv1 "github.com/dakik-dev/dakik/gen/dakik/workflow/v1"
	"github.com/dakik-dev/dakik/internal/api/storable"
)

// Command is a device command whose device and payload may contain templates.
type Command struct {
	// Path is its place in the definition.
	Path string
	// PayloadHasTemplates says that the payload's values are not known until the step runs.
	PayloadHasTemplates bool

	source *workflowv1.CommandAction
	// templates are by their text.
	templates map[string]*template
}

// DeviceIsTemplate says that the device is not known until the step runs.
func (c *Command) DeviceIsTemplate() bool {
	return c.templates[c.source.GetDeviceId()] != nil
}

// Request returns the action's command as it is written.
func (a *Action) Request() *automationv1.SendCommandRequest {
	source := a.Command.source

	retry := &automationv1.RetryPolicy{}
	for _, delay := range a.Retry.Delays {
		retry.Delays, retry.NonRetryableCodes = append(retry.Delays, durationpb.New(delay)), a.Retry.NonRetryableCodes
	}

	return &automationv1.SendCommandRequest{
		DeviceId:       source.GetDeviceId(),
		CommandType:    source.GetCommandType(),
		CommandPayload: proto.CloneOf(source.GetCommandPayload()),
		Priority:       source.Priority,
		Labels:         source.GetLabels(),
		Retry:          retry,
		AckTimeout:     source.GetAckTimeout(),
		MaxLateness:    source.GetMaxLateness(),
	}
}

// Render is Request with the templates filled in.
func (a *Action) Render(scope *Scope) (request *automationv1.SendCommandRequest, err error) {
	request = a.Request()

	if device := a.Command.templates[request.GetDeviceId()]; device != nil {
		if request.DeviceId, err = device.text(scope); err != nil {
			return nil, err
		}
	}

	payload := structpb.NewStructValue(request.GetCommandPayload())
	if err := a.Command.fill(payload, scope); err != nil {
		return nil, err
	}

	if err := storable.CheckStruct(request.GetCommandPayload()); err != nil {
		return nil, fmt.Errorf("the payload %w", err)
	}

	return request, nil
}

// fill never looks into what an expression gave, so an input's own ${…} stays text.
func (c *Command) fill(value *structpb.Value, scope *Scope) error {
	if t := c.templates[value.GetStringValue()]; t != nil {
		filled, err := t.value(scope)
		value.Kind = filled.GetKind()

		return err
	}

	for _, child := range childrenOf(value) {
		if err := c.fill(child, scope); err != nil {
			return err
		}
	}

	return nil
}

func childrenOf(value *structpb.Value) []*structpb.Value {
	return slices.AppendSeq(slices.Clone(value.GetListValue().GetValues()), maps.Values(value.GetStructValue().GetFields()))
}
