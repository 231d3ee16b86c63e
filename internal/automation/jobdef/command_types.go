package jobdef

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"google.golang.org/protobuf/types/known/structpb"

	apiv1 "github.com/dakik-dev/dakik/gen/dakik/api/v1"
	"github.com/dakik-dev/dakik/internal/api/apierror"
	"github.com/dakik-dev/dakik/internal/automation/command"
)

// CommandTypes are the types that a job may name, by name.
type CommandTypes map[string]*command.Type

// Names returns them sorted.
func (t CommandTypes) Names() []string {
	return slices.Sorted(maps.Keys(t))
}

// Check returns a caller's payload in the form in which it is stored and sent.
func (t CommandTypes) Check(commandType string, payload *structpb.Struct) (json.RawMessage, error) {
	kind, known := t[commandType]
	if !known {
		return nil, apierror.Field(apiv1.ErrorReason_ERROR_REASON_UNKNOWN_COMMAND_TYPE, "command_type",
			"%q is not a command type; there are %s", commandType, strings.Join(t.Names(), ", "))
	}

	return kind.Check(payload)
}

// Safe reports whether holds let the type through. An unknown type is not safe.
func (t CommandTypes) Safe(commandType string) bool {
	kind, known := t[commandType]

	return known && kind.Safe
}
