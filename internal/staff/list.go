package staff

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"unicode/utf8"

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

	if l.layout.list != "" {
		body = objectIn(body).at(l.layout.list)
	}

	// One item at a time, so that a list of millions is refused before it is in memory.
	items := json.NewDecoder(bytes.NewReader(body))

	if opening, _ := items.Token(); opening != json.Delim('[') {
		if l.layout.list == "" {
			return errors.New("its answer is not a list; if the list is inside it, set --staff-list-path")
		}

		return fmt.Errorf("its answer has no list at %q; check --staff-list-path", l.layout.list)
	}

	for number := 1; items.More(); number++ {
		if len(l.people) == notification.MaxPeople {
			return fmt.Errorf("the day has more than %d people", notification.MaxPeople)
		}

		var item object

		if items.Decode(&item) != nil || item == nil {
			return fmt.Errorf("item %d of its list is not an object", number)
		}

		l.noteAddresses(item)

		l.people = append(l.people, notification.Person{
			Name: l.field(item, "name"), Email: l.field(item, "email"), Title: l.field(item, "title"), Unit: l.field(item, "unit"),
		})
	}

	return nil
}

// noteAddresses watches for a list whose addresses lie under another key, which would use up the day on nobody.
func (l *list) noteAddresses(item object) {
	if l.hasEmailKey = l.hasEmailKey || item.at(l.layout.fields["email"]) != nil; l.hasEmailKey {
		return
	}

	for _, value := range item {
		l.hasStrayAddress = l.hasStrayAddress || bytes.ContainsRune(value, '@')
	}
}

// field is a string's text or a number's digits. Anything else is empty, and stops nobody.
func (l *list) field(item object, name string) string {
	value := item.at(l.layout.fields[name])
	if value == nil {
		return ""
	}

	// Error replies have titles too.
	l.recognised = l.recognised || name == "name" || name == "email"

	var (
		text   string
		number json.Number
	)

	if json.Unmarshal(value, &text) != nil && json.Unmarshal(value, &number) == nil {
		return number.String()
	}

	return text
}
