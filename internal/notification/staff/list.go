package staff

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/tidwall/gjson"

	"github.com/dakik-dev/dakik/internal/notification/person"
)

const byteOrderMark = "\uFEFF"

var errNotJSON = errors.New("its answer is not one whole JSON value")

// peopleList is a day's people, as far as its pages have been read.
type peopleList struct {
	paths  fieldPaths
	people []person.Person
	bytes  int
	// hasNameOrEmail is set once any item has had a name or an email.
	hasNameOrEmail                   bool
	hasEmailKey, hasAddressElsewhere bool
}

// add reads one page. It passes on no error of encoding/json, since those quote the input.
func (l *peopleList) add(body []byte) error {
	body = bytes.TrimSpace(bytes.TrimPrefix(body, []byte(byteOrderMark)))

	switch {
	case bytes.HasPrefix(body, []byte("<")):
		return errors.New("its answer is HTML or XML, not JSON")
	case !utf8.Valid(body):
		return errors.New("its answer is not UTF-8; have the service send UTF-8, or names would be garbled")
	case !json.Valid(body):
		return errNotJSON
	}

	// gjson reads in place. Decoded into maps, a page of many small values would take ten times its size.
	items := gjson.ParseBytes(body)
	if l.paths.list != "" {
		items = valueAt(items, l.paths.list)
	}

	if !items.IsArray() {
		if l.paths.list == "" {
			return errors.New("its answer is not a list; if the list is inside it, set --staff-list-path")
		}

		return fmt.Errorf("its answer has no list at %q; check --staff-list-path", l.paths.list)
	}

	for index, item := range items.ForEach {
		if len(l.people) == person.MaxPerDay {
			return fmt.Errorf("the day has more than %d people", person.MaxPerDay)
		}

		if !item.IsObject() {
			return fmt.Errorf("item %d of its list is not an object", index.Int()+1)
		}

		l.detectMisplacedAddresses(item)

		l.people = append(l.people, person.Person{
			Name: l.field(item, "name"), Email: l.field(item, "email"), Title: l.field(item, "title"), Unit: l.field(item, "unit"),
		})
	}

	return nil
}

// detectMisplacedAddresses watches for a list whose addresses lie under another key, which would use up the day on nobody.
func (l *peopleList) detectMisplacedAddresses(item gjson.Result) {
	if l.hasEmailKey = l.hasEmailKey || valueAt(item, l.paths.fields["email"]).Exists(); l.hasEmailKey {
		return
	}

	for _, value := range item.ForEach {
		l.hasAddressElsewhere = l.hasAddressElsewhere || strings.ContainsRune(value.Raw, '@')
	}
}

// field is a string's text or a number's digits. Anything else is empty, and stops nobody.
func (l *peopleList) field(item gjson.Result, name string) string {
	value := valueAt(item, l.paths.fields[name])

	// Error replies have titles too.
	l.hasNameOrEmail = l.hasNameOrEmail || value.Exists() && (name == "name" || name == "email")

	if value.Type == gjson.Number {
		return value.Raw
	}

	return value.Str
}
