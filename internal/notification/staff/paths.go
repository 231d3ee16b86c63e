package staff

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// fieldPaths is where things are in the service's answers, as dotted paths.
type fieldPaths struct {
	list   string
	fields map[string]string
}

func newFieldPaths(listPath string, fields map[string]string) (fieldPaths, error) {
	if listPath != "" && !isPath(listPath) {
		return fieldPaths{}, errors.New("--staff-list-path must be a key, or keys joined by dots, as in data.items")
	}

	paths := map[string]string{"name": "name", "email": "email", "title": "title", "unit": "unit"}

	for field, path := range fields {
		if _, known := paths[field]; !known {
			return fieldPaths{}, fmt.Errorf("--staff-fields maps name, email, title and unit, as in email=eposta, not %q", field)
		}

		if !isPath(path) {
			return fieldPaths{}, fmt.Errorf("--staff-fields must map %s to a key, or to keys joined by dots", field)
		}

		paths[field] = path
	}

	return fieldPaths{list: listPath, fields: paths}, nil
}

func isPath(path string) bool {
	return !slices.Contains(strings.Split(path, "."), "")
}

// valueAt returns what is at the path, if anything. A key that itself contains dots is found too.
func valueAt(object gjson.Result, path string) gjson.Result {
	key, rest, dotted := strings.Cut(path, ".")

	if value := member(object, path); value.Exists() || !dotted {
		return value
	}

	return valueAt(member(object, key), rest)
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
