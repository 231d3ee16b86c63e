package staff

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/tidwall/gjson"

	"github.com/dakik-dev/dakik/internal/notification"
)

const byteOrderMark = "\uFEFF"

var errNotJSON = errors.New("its answer is not one whole JSON value")

// list is a day's people, as far as its pages have been read.
type list struct {
	layout layout
	people []notification.Person
	bytes  int
	// recognised is set once any item has had a name or an email.
	recognised                   bool
	hasEmailKey, hasStrayAddress bool
}

// add reads one page. It passes on no error of encoding/json, since those quote the input.
func (l *list) add(body []byte) error {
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
	if l.layout.list != "" {
		items = at(items, l.layout.list)
	}

	if !items.IsArray() {
		if l.layout.list == "" {
			return errors.New("its answer is not a list; if the list is inside it, set --staff-list-path")
		}

		return fmt.Errorf("its answer has no list at %q; check --staff-list-path", l.layout.list)
	}

	for index, item := range items.ForEach {
		if len(l.people) == notification.MaxPeople {
			return fmt.Errorf("the day has more than %d people", notification.MaxPeople)
		}

		if !item.IsObject() {
			return fmt.Errorf("item %d of its list is not an object", index.Int()+1)
		}

		l.noteAddresses(item)

		l.people = append(l.people, notification.Person{
			Name: l.field(item, "name"), Email: l.field(item, "email"), Title: l.field(item, "title"), Unit: l.field(item, "unit"),
		})
	}

	return nil
}

// noteAddresses watches for a list whose addresses lie under another key, which would use up the day on nobody.
func (l *list) noteAddresses(item gjson.Result) {
	if l.hasEmailKey = l.hasEmailKey || at(item, l.layout.fields["email"]).Exists(); l.hasEmailKey {
		return
	}

	for _, value := range item.ForEach {
		l.hasStrayAddress = l.hasStrayAddress || strings.ContainsRune(value.Raw, '@')
	}
}

// field is a string's text or a number's digits. Anything else is empty, and stops nobody.
func (l *list) field(item gjson.Result, name string) string {
	value := at(item, l.layout.fields[name])

	// Error replies have titles too.
	l.recognised = l.recognised || value.Exists() && (name == "name" || name == "email")

	if value.Type == gjson.Number {
		return value.Raw
	}

	return value.Str
}
