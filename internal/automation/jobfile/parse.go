package jobfile

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"google.golang.org/protobuf/types/known/durationpb"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/dakik-dev/dakik/internal/list"
	"github.com/dakik-dev/dakik/internal/schedule"
	"github.com/dakik-dev/dakik/internal/spreadsheet"
)

// These read the text of one cell. Whether a job may have the value is for jobdef.Check to say.

var (
	errPayloadSyntax = errors.New(`write a JSON object, as in {"duration_sec": 120}, with straight quotation marks and each key once`)
	errLabelsSyntax  = errors.New("write labels as in farm=north, crop=peach, or as a JSON object of strings, with each key once")
	errCodesSyntax   = errors.New("write codes as in ACK_TIMEOUT, DRY_RUN, or as a JSON array of strings")
	errNUL           = errors.New("it holds U+0000, which cannot be stored")

	zoneWord = regexp.MustCompile(`[A-Za-z]+`)
)

func parsePayload(text string) (*structpb.Struct, error) {
	payload := &structpb.Struct{}
	if payload.UnmarshalJSON([]byte(text)) != nil {
		return nil, errPayloadSyntax
	}

	return payload, checkNoEscapedNUL(text)
}

func parseLabels(text string) (map[string]string, error) {
	labels := map[string]string{}

	if strings.HasPrefix(text, "{") {
		if json.Unmarshal([]byte(text), &labels) != nil {
			return nil, errLabelsSyntax
		}

		return labels, checkNoEscapedNUL(text)
	}

	for _, pair := range splitList(text) {
		key, value, paired := strings.Cut(pair, "=")
		key = strings.TrimSpace(key)

		if _, repeated := labels[key]; repeated || !paired {
			return nil, errLabelsSyntax
		}

		labels[key] = strings.TrimSpace(value)
	}

	return labels, nil
}

func parseCodes(text string) (codes []string, err error) {
	if !strings.HasPrefix(text, "[") {
		return splitList(text), nil
	}

	if json.Unmarshal([]byte(text), &codes) != nil {
		return nil, errCodesSyntax
	}

	return codes, checkNoEscapedNUL(text)
}

// parseDelays is empty, but not nil, for no retries.
func parseDelays(text string) ([]*durationpb.Duration, error) {
	delays := []*durationpb.Duration{}

	if slices.Contains([]string{noRetries, "yok"}, spreadsheet.Fold(text)) {
		return delays, nil
	}

	items := splitList(text)
	if len(items) == 0 {
		items = []string{text}
	}

	for _, item := range items {
		delay, err := parseDuration(item)
		if err != nil {
			return nil, fmt.Errorf("%w; or write %s", err, noRetries)
		}

		delays = append(delays, delay)
	}

	return delays, nil
}

func parseDuration(text string) (*durationpb.Duration, error) {
	length, err := schedule.ParseTimeout(text)

	return durationpb.New(length), err
}

// parseZone corrects the letter case of a name such as europe/istanbul. It leaves any other for the schedule to reject.
func parseZone(text string) (string, error) {
	if _, err := schedule.LoadZone(text); err == nil {
		return text, nil
	}

	upper := upperCase(text)
	title := zoneWord.ReplaceAllStringFunc(upper, func(word string) string { return word[:1] + strings.ToLower(word[1:]) })

	for _, name := range []string{title, upper} {
		if _, err := schedule.LoadZone(name); err == nil {
			return name, nil
		}
	}

	return text, nil
}

// parseCommandType takes the name of a command type in any letter case. It leaves an unknown one for jobdef.Check to reject.
func (c jobCells) parseCommandType(text string) (string, error) {
	if name := strings.Join(strings.Fields(upperCase(text)), "_"); c.types[name] != nil {
		return name, nil
	}

	return text, nil
}

// upperCase also undoes what a Turkish program makes of the letter i.
func upperCase(text string) string {
	return strings.ReplaceAll(strings.ToUpper(text), "İ", "I")
}

func splitList(text string) []string {
	items := strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(listSeparators, r) })

	return list.Filter(list.Map(items, strings.TrimSpace), func(item string) bool { return item != "" })
}

func checkNoEscapedNUL(jsonText string) error {
	if strings.Contains(strings.ReplaceAll(jsonText, `\\`, ""), `\u0000`) {
		return errNUL
	}

	return nil
}
