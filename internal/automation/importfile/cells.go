package importfile

import (
	"encoding/json"
	"errors"
	"maps"
	"regexp"
	"slices"
	"strings"

	"google.golang.org/protobuf/types/known/durationpb"

	"github.com/dakik-dev/dakik/internal/api/convert"
	"github.com/dakik-dev/dakik/internal/list"
	"github.com/dakik-dev/dakik/internal/schedule"
	"github.com/dakik-dev/dakik/internal/spreadsheet"
)

const (
	// maxCellLength is more than any value that a job or a device can have.
	maxCellLength = 100_000
	// listSeparators stand between the items of one cell.
	listSeparators = ",;\n"
)

var (
	errLabelsSyntax = errors.New("write labels as in farm=north, crop=peach, or as a JSON object of strings, with each key once")
	errNUL          = errors.New("it holds U+0000, which cannot be stored")

	zoneWord = regexp.MustCompile(`[A-Za-z]+`)
)

// Parse reads a cell that is empty, or else text for parse. It notes on the row what it cannot read.
func Parse[Value any](row spreadsheet.Row, column string, parse func(text string) (Value, error)) (value Value) {
	text := row.TextUpTo(column, maxCellLength)
	if text == "" {
		return value
	}

	read, err := parse(text)
	if err != nil {
		row.Refuse(column, err)

		return value
	}

	return read
}

// ParseLabels reads a list of KEY=VALUE, or a JSON object.
func ParseLabels(text string) (map[string]string, error) {
	labels := map[string]string{}

	if strings.HasPrefix(text, "{") {
		if json.Unmarshal([]byte(text), &labels) != nil {
			return nil, errLabelsSyntax
		}

		return labels, CheckNoEscapedNUL(text)
	}

	for _, pair := range SplitList(text) {
		key, value, paired := strings.Cut(pair, "=")
		key = strings.TrimSpace(key)

		if _, repeated := labels[key]; repeated || !paired {
			return nil, errLabelsSyntax
		}

		labels[key] = strings.TrimSpace(value)
	}

	return labels, nil
}

// FormatLabels resorts to JSON only for what a plain list would not give back.
func FormatLabels(labels map[string]string) string {
	pairs := list.Map(slices.Sorted(maps.Keys(labels)), func(key string) string { return key + "=" + labels[key] })
	plain := strings.Join(pairs, ", ")

	if read, err := ParseLabels(plain); err != nil || !maps.Equal(read, labels) {
		return convert.JSONText(labels)
	}

	return plain
}

// ParseZone corrects the letter case of a name such as europe/istanbul. It leaves any other to be rejected later.
func ParseZone(text string) (string, error) {
	if _, err := schedule.LoadZone(text); err == nil {
		return text, nil
	}

	upper := UpperCase(text)
	title := zoneWord.ReplaceAllStringFunc(upper, func(word string) string { return word[:1] + strings.ToLower(word[1:]) })

	for _, name := range []string{title, upper} {
		if _, err := schedule.LoadZone(name); err == nil {
			return name, nil
		}
	}

	return text, nil
}

// ParseDuration reads a length of time with its units, as in 90s, 500ms or 2d.
func ParseDuration(text string) (*durationpb.Duration, error) {
	length, err := schedule.ParseTimeout(text)

	return durationpb.New(length), err
}

// UpperCase also undoes what a Turkish program makes of the letter i.
func UpperCase(text string) string {
	return strings.ReplaceAll(strings.ToUpper(text), "İ", "I")
}

// SplitList returns the items of a cell.
func SplitList(text string) []string {
	items := strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(listSeparators, r) })

	return list.Filter(list.Map(items, strings.TrimSpace), func(item string) bool { return item != "" })
}

// CheckNoEscapedNUL refuses the JSON that PostgreSQL would.
func CheckNoEscapedNUL(jsonText string) error {
	if strings.Contains(strings.ReplaceAll(jsonText, `\\`, ""), `\u0000`) {
		return errNUL
	}

	return nil
}
