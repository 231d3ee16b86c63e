package staff

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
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

// at returns what is at the path, if anything. A key that itself holds dots is found too.
func at(object gjson.Result, path string) gjson.Result {
	key, rest, dotted := strings.Cut(path, ".")

	if value := member(object, path); value.Exists() || !dotted {
		return value
	}

	return at(member(object, key), rest)
}

// member takes the last of a repeated key, as most readers of JSON do. gjson's Get takes the first, and indexes lists.
func member(object gjson.Result, name string) (found gjson.Result) {
	for key, value := range object.ForEach {
		if key.Str == name {
			found = value
		}
	}

	return found
}
