package cause

import (
	"cmp"
	"strings"

	"golang.org/x/text/language"
	"golang.org/x/text/message"

	adminv1 "github.com/dakik-dev/dakik/gen/dakik/admin/v1"
	notificationv1 "github.com/dakik-dev/dakik/gen/dakik/notification/v1"
	"github.com/dakik-dev/dakik/internal/list"
)

// namedInSummary keeps a summary short enough for a mail's subject.
const namedInSummary = 3

// wording is one language's.
type wording struct {
	tag language.Tag
	// more ends a list that names only some.
	more string
	// holds says what to call one, by whether it is an emergency stop.
	holds map[bool]string
	// codes has words for Dakik's own error codes, where those are not plain enough.
	codes   map[string]string
	phrases map[Cause]phrases
}

// phrases have no tense, so that they suit an alert that has resolved too. Many is empty if one serves for any count.
type phrases struct{ one, many, advice string }

func wordingOf(wanted notificationv1.Language) wording {
	if wanted == notificationv1.Language_LANGUAGE_TURKISH {
		return turkish
	}

	return english
}

// Describe fills in what follows from an alert's id, cause, arguments, count and examples.
func Describe(alert *adminv1.Alert, wanted notificationv1.Language) {
	c, words := Enum.Decode(alert.GetCause()), wordingOf(wanted)

	alert.Kind, alert.Severity, alert.NeedsAcknowledgement = c.Kind(), c.Severity(), c.IsLoss() && alert.GetResolvedAt() == nil
	alert.Resource, alert.Path = c.locate(alert)
	alert.Summary, alert.Advice = words.headline(c, alert), words.phrases[c].advice

	if traitsOf[c].subject != database && len(alert.GetExamples()) > 0 {
		alert.Summary += ": " + Names(alert, alert.GetExamples(), alert.GetCount(), wanted)
	}
}

func (w wording) headline(c Cause, alert *adminv1.Alert) string {
	phrase := w.phrases[c].one
	if alert.GetCount() != 1 {
		phrase = cmp.Or(w.phrases[c].many, phrase)
	}

	values := []string{"{count}", message.NewPrinter(w.tag).Sprint(alert.GetCount()), "{stop}", w.holds[alert.GetArguments()[Stop] == "true"]}
	for _, key := range []string{Hold, Reason, Workflow, ErrorCode} {
		values = append(values, "{"+key+"}", oneLine(cmp.Or(alert.GetArguments()[key], "…")))
	}

	return strings.NewReplacer(values...).Replace(phrase)
}

// Names lists the first few of count items of an alert in one line, as in "pump-1 (NO_WATER), pump-2 and 7 more".
func Names(alert *adminv1.Alert, items []*adminv1.AlertItem, count int32, wanted notificationv1.Language) string {
	items = items[:min(len(items), namedInSummary)]

	names := strings.Join(list.Distinct(list.Map(items, func(item *adminv1.AlertItem) string {
		if code := item.GetErrorCode(); code != "" && code != alert.GetArguments()[ErrorCode] {
			return item.GetName() + " (" + Code(code, wanted) + ")"
		}

		return item.GetName()
	})), ", ")

	if words, left := wordingOf(wanted), int(count)-len(items); left > 0 {
		names += message.NewPrinter(words.tag).Sprintf(words.more, left)
	}

	return oneLine(names)
}

// Code returns an error code as a reader of that language should see it.
func Code(code string, wanted notificationv1.Language) string {
	return cmp.Or(wordingOf(wanted).codes[code], code)
}

// oneLine is for error codes, which devices and workers choose.
func oneLine(text string) string {
	return strings.Join(strings.Fields(text), " ")
}
