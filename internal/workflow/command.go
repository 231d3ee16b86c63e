package workflow

import (
	"fmt"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/durationpb"
	"google.golang.org/protobuf/types/known/structpb"

	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	workflowv1 "github.com/dakik-dev/dakik/gen/dakik/workflow/v1"
	"github.com/dakik-dev/dakik/internal/api/storable"
)

// command is a device command whose device and payload may hold templates.
type command struct {
	// path is its place in the definition.
	path   string
	source *workflowv1.CommandAction
	// templates are by their text.
	templates     map[string]*template
	payloadVaries bool
}

// request is the action's command as it is written.
func (a *action) request() *automationv1.SendCommandRequest {
	source := a.command.source

	retry := &automationv1.RetryPolicy{}
	for _, delay := range a.retry.Delays {
		retry.Delays, retry.NonRetryableCodes = append(retry.Delays, durationpb.New(delay)), a.retry.NonRetryableCodes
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

// render is request with the templates filled in.
func (a *action) render(in *scope) (request *automationv1.SendCommandRequest, err error) {
	request = a.request()

	if device := a.command.templates[request.GetDeviceId()]; device != nil {
		if request.DeviceId, err = device.text(in); err != nil {
			return nil, err
		}
	}

	payload := structpb.NewStructValue(request.GetCommandPayload())
	if err := a.command.fill(payload, in); err != nil {
		return nil, err
	}

	if err := storable.CheckStruct(request.GetCommandPayload()); err != nil {
		return nil, fmt.Errorf("the payload %w", err)
	}

	return request, nil
}

// fill never looks into what an expression gave, so an input's own ${…} stays text.
func (c *command) fill(value *structpb.Value, in *scope) error {
	if t := c.templates[value.GetStringValue()]; t != nil {
		filled, err := t.value(in)
		value.Kind = filled.GetKind()

		return err
	}

	for _, child := range childrenOf(value) {
		if err := c.fill(child, in); err != nil {
			return err
		}
	}

	return nil
}
