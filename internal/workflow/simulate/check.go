package simulate

import (
	"encoding/json"
	"fmt"
	"time"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/structpb"

	workflowv1 "github.com/dakik-dev/dakik/gen/dakik/workflow/v1"
	"github.com/dakik-dev/dakik/internal/api/apierror"
	"github.com/dakik-dev/dakik/internal/schedule"
	"github.com/dakik-dev/dakik/internal/workflow/definition"
	"github.com/dakik-dev/dakik/internal/workflow/machine"
)

const maxDefinitionBytes = 256 << 10

// longAgo is from when a schedule must have an occurrence. With today's date, a file would fail once its schedule is over.
var longAgo = time.Date(2000, time.January, 1, 0, 0, 0, 0, time.UTC)

// CommandTypes checks payloads. Both checks refuse a type that they do not know.
type CommandTypes interface {
	// Check returns the payload as the device gets it.
	Check(commandType string, payload *structpb.Struct) (json.RawMessage, error)
	// CheckNames is for a payload whose values are not known yet.
	CheckNames(commandType string, payload *structpb.Struct) error
	// MaxLateness is the limit of a type that has passed a check, or zero.
	MaxLateness(commandType string) time.Duration
}

// Workflow is a definition that has passed Check.
type Workflow struct {
	definition *definition.Definition
	types      CommandTypes
}

// Check makes those checks of ApplyWorkflow that need neither the date nor the other workflows.
func Check(source *workflowv1.Workflow, types CommandTypes) (*Workflow, error) {
	if proto.Size(source) > maxDefinitionBytes {
		return nil, apierror.Invalid("", "the workflow is larger than 256 KiB")
	}

	if err := apierror.Validate(source); err != nil {
		return nil, err
	}

	compiled, err := definition.Compile(source)
	if err != nil {
		return nil, err
	}

	for i, given := range source.GetSchedules() {
		if err := checkSchedule(given); err != nil {
			return nil, apierror.Under(fmt.Sprintf("schedules[%d]", i), err)
		}

		// Only the server knows whether the workflow has the expression already, and so may keep it.
		if err := definition.CheckNew(given); err != nil {
			compiled.Warnings = append(compiled.Warnings, fmt.Sprintf("schedules[%d].%v", i, err))
		}
	}

	for _, action := range compiled.Actions() {
		if action.Command == nil {
			continue
		}

		if err := checkCommand(action, types); err != nil {
			return nil, apierror.Under(action.Command.Path, err)
		}
	}

	return &Workflow{compiled, types}, nil
}

// Warnings are about what is allowed, but may be a mistake.
func (w *Workflow) Warnings() []string {
	return w.definition.Warnings
}

func checkSchedule(source *workflowv1.Schedule) error {
	if _, err := machine.EncodeData(source.GetInput()); err != nil {
		return apierror.Invalid("input", "%v", err)
	}

	timing, err := schedule.Parse(definition.Timing(source, longAgo))
	if err == nil {
		_, err = timing.Upcoming(longAgo, 1)
	}

	return schedule.APIError(err)
}

func checkCommand(action *definition.Action, types CommandTypes) error {
	example := action.Example()

	if err := apierror.Validate(example); err != nil {
		return err
	}

	err := types.CheckNames(example.GetCommandType(), example.GetCommandPayload())
	if err == nil && !action.Command.PayloadHasTemplates() {
		_, err = types.Check(example.GetCommandType(), example.GetCommandPayload())
	}

	return err
}
