package staff

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// layout is where things are in the service's answers, as dotted paths.
type layout struct {
	list   string
	fields map[string]string
}

func newLayout(listPath string, fields map[string]string) (layout, error) {
	if listPath != "" && !isPath(listPath) {
		return layout{}, errors.New("--staff-list-path must be a key, or keys joined by dots, as in data.items")
	}

	paths := map[string]string{"name": "name", "email": "email", "title": "title", "unit": "unit"}

	for field, path := range fields {
		if _, known := paths[field]; !known {
			return layout{}, fmt.Errorf("--staff-fields maps name, email, title and unit, as in email=eposta, not %q", field)
		}

		if !isPath(path) {
			return layout{}, fmt.Errorf("--staff-fields must map %s to a key, or to keys joined by dots", field)
		}

		paths[field] = path
	}

	return layout{list: listPath, fields: paths}, nil
}

func isPath(path string) bool {
	return !slices.Contains(strings.Split(path, "."), "")
}

type object map[string]json.RawMessage

// objectIn returns nil if the value is not an object.
func objectIn(value json.RawMessage) object {
	var members object

	_ = json.Unmarshal(value, &members)

	return members
}

// at returns nil if there is nothing at the path. A key that itself holds dots is found too.
func (o object) at(path string) json.RawMessage {
	key, rest, dotted := strings.Cut(path, ".")

	if value, found := o[path]; found || !dotted {
		return value
	}

	return objectIn(o[key]).at(rest)
}
