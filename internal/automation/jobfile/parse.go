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

	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/internal/api/storable"
	"github.com/dakik-dev/dakik/internal/automation/importfile"
	"github.com/dakik-dev/dakik/internal/spreadsheet"
)

// These read the text of one cell. Whether a job may have the value is for jobdef.Check to say.

var (
	errPayloadSyntax = errors.New(`write a JSON object, as in {"duration_sec": 120}, with straight quotation marks and each key once`)
	errCodesSyntax   = errors.New("write codes as in ACK_TIMEOUT, DRY_RUN, or as a JSON array of strings")
	errWindowSyntax  = errors.New("write when it opens and closes, as in 22:00-06:00")

	windowTimes = regexp.MustCompile(`^([\d:]+) *[-–—] *([\d:]+)$`)
)

func parsePayload(text string) (*structpb.Struct, error) {
	payload := &structpb.Struct{}
	if payload.UnmarshalJSON([]byte(text)) != nil {
		return nil, errPayloadSyntax
	}

	if err := storable.CheckDigits([]byte(text)); err != nil {
		return nil, fmt.Errorf("it %w", err)
	}

	return payload, importfile.CheckNoEscapedNUL(text)
}

func parseCodes(text string) (codes []string, err error) {
	if !strings.HasPrefix(text, "[") {
		return importfile.SplitList(text), nil
	}

	if json.Unmarshal([]byte(text), &codes) != nil {
		return nil, errCodesSyntax
	}

	return codes, importfile.CheckNoEscapedNUL(text)
}

// parseDelays is empty, but not nil, for no retries.
func parseDelays(text string) ([]*durationpb.Duration, error) {
	delays := []*durationpb.Duration{}

	if slices.Contains([]string{noRetries, "yok"}, spreadsheet.Fold(text)) {
		return delays, nil
	}

	items := importfile.SplitList(text)
	if len(items) == 0 {
		items = []string{text}
	}

	for _, item := range items {
		delay, err := importfile.ParseDuration(item)
		if err != nil {
			return nil, fmt.Errorf("%w; or write %s", err, noRetries)
		}

		delays = append(delays, delay)
	}

	return delays, nil
}

// parseWindow also takes 22.00, as Turkish writes a time, and the dash that a word processor makes of a hyphen.
func parseWindow(text string) (*automationv1.DailyWindow, error) {
	times := windowTimes.FindStringSubmatch(strings.ReplaceAll(text, ".", ":"))
	if times == nil {
		return nil, errWindowSyntax
	}

	return &automationv1.DailyWindow{Start: times[1], End: times[2]}, nil
}

// parseCommandType takes the name of a command type in any letter case. It leaves an unknown one for jobdef.Check to reject.
func (c jobCells) parseCommandType(text string) (string, error) {
	if name := strings.Join(strings.Fields(importfile.UpperCase(text)), "_"); c.types[name] != nil {
		return name, nil
	}

	return text, nil
}
