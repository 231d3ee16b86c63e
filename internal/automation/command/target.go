package command

import (
	"encoding/json"

	"github.com/dakik-dev/dakik/internal/api/convert"
)

// Target names what a command of this type switches on, or what a command of type of would switch off: the value of this
// type's match field as JSON. It is empty if the type has no such field.
func (t *Type) Target(of *Type, payload json.RawMessage) string {
	name := t.description.GetMatchField()
	if name == "" {
		return ""
	}

	return convert.JSONText(of.matchValue(payload, name))
}
