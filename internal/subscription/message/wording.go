package message

import (
	"fmt"

	adminv1 "github.com/dakik-dev/dakik/gen/dakik/admin/v1"
	notificationv1 "github.com/dakik-dev/dakik/gen/dakik/notification/v1"
	"github.com/dakik-dev/dakik/internal/alert/cause"
)

// wording is one language's.
type wording struct {
	code                                 string
	critical, warning                    string
	more, fewer, changed                 string
	resolved, acknowledged, retriesEnded string
	// added and removed take a list of items.
	added, removed string
	// retriesEndedNote is there because a failing device also resolves when its run is lost.
	retriesEndedNote string
	// stopEndedNote is there because an unconfirmed stop can also resolve without a confirmation.
	stopEndedNote string
	// others takes the number of the alerts that a subject leaves out.
	others               string
	openedAt, resolvedAt string
	// sentBy and testSentence take the subscription's name.
	open, sentBy              string
	testSubject, testSentence string
}

var english = wording{
	code: "en", critical: "Critical", warning: "Warning", more: "now more", fewer: "now fewer", changed: "changed",
	resolved: "Resolved", acknowledged: "Acknowledged", retriesEnded: "Retries ended",
	added: "New: %s.", removed: "No longer counted: %s.",
	retriesEndedNote: "The command succeeded, was cancelled or was lost. A lost run has an alert of its own.",
	stopEndedNote:    "This does not prove that it is off. It has confirmed a stop, or its stop was cancelled, or it was retired, or the hold has ended and its run time is over.",
	others:           " [other alerts: %d]", openedAt: "Opened", resolvedAt: "closed",
	open: "Open in the panel", sentBy: "Dakik sent this for the subscription “%s”. An admin can change it.",
	testSubject: "Test message", testSentence: "This is a test of the subscription “%s”. Dakik's alerts will arrive here.",
}

var turkish = wording{
	code: "tr", critical: "Kritik", warning: "Dikkat", more: "arttı", fewer: "azaldı", changed: "değişti",
	resolved: "Kapandı", acknowledged: "Görüldü", retriesEnded: "Denemeler bitti",
	added: "Yeni: %s.", removed: "Artık sayılmayan: %s.",
	retriesEndedNote: "Komut başarılı oldu, iptal edildi ya da yapılamadı. Kayıp çalıştırmanın ayrı bir uyarısı olur.",
	stopEndedNote:    "Bu, kapalı olduğunu kanıtlamaz. Cihaz durduğunu doğruladı, durdurma komutu iptal edildi, cihaz hizmet dışı bırakıldı ya da bekletme bitti ve çalışma süresi doldu.",
	others:           " [başka uyarı: %d]", openedAt: "Açılış", resolvedAt: "kapanış",
	open: "Panelde aç", sentBy: "Dakik bu iletiyi “%s” aboneliği için gönderdi. Bir yönetici bunu değiştirebilir.",
	testSubject: "Deneme iletisi", testSentence: "Bu, “%s” aboneliğinin deneme iletisidir. Dakik'in uyarıları buraya gelecek.",
}

func (m Message) words() wording {
	if m.Language == notificationv1.Language_LANGUAGE_TURKISH {
		return turkish
	}

	return english
}

func isOpening(event *adminv1.AlertEvent) bool {
	return event.GetType() == cause.EventOpened
}

func isResolution(event *adminv1.AlertEvent) bool {
	return event.GetType() == cause.EventResolved
}

func isCritical(event *adminv1.AlertEvent) bool {
	return event.GetAlert().GetSeverity() == adminv1.AlertSeverity_ALERT_SEVERITY_CRITICAL
}

func causeOf(event *adminv1.AlertEvent) cause.Cause {
	return cause.Enum.Decode(event.GetAlert().GetCause())
}

func endsRetries(event *adminv1.AlertEvent) bool {
	return isResolution(event) && causeOf(event) == cause.DeviceFailing
}

// headline is the alert's state and its summary, as in "Critical, now more: 3 lost runs: pump-1, pump-2, pump-3".
func (w wording) headline(event *adminv1.AlertEvent) string {
	return w.state(event) + ": " + event.GetAlert().GetSummary()
}

func (w wording) state(event *adminv1.AlertEvent) string {
	severity := w.warning
	if isCritical(event) {
		severity = w.critical
	}

	switch growth := event.GetAddedCount() - event.GetResolvedCount(); {
	case endsRetries(event):
		return w.retriesEnded
	case isResolution(event) && event.GetAlert().GetAcknowledgedBy() != "":
		return w.acknowledged
	case isResolution(event):
		return w.resolved
	case isOpening(event):
		return severity
	case growth > 0:
		return severity + ", " + w.more
	case growth < 0:
		return severity + ", " + w.fewer
	default:
		return severity + ", " + w.changed
	}
}

// notes say what the headline does not: which items an update is about, and that a resolution may be no good news.
func (m Message) notes(event *adminv1.AlertEvent) (notes []string) {
	words := m.words()

	switch {
	case endsRetries(event):
		return []string{words.retriesEndedNote}
	case isResolution(event) && causeOf(event) == cause.StopUnconfirmed:
		return []string{words.stopEndedNote}
	case isOpening(event) || isResolution(event):
		return nil
	}

	if count := event.GetAddedCount(); len(event.GetAdded()) > 0 {
		notes = append(notes, fmt.Sprintf(words.added, cause.Names(event.GetAlert(), event.GetAdded(), count, m.Language)))
	}

	if count := event.GetResolvedCount(); len(event.GetResolved()) > 0 {
		notes = append(notes, fmt.Sprintf(words.removed, cause.Names(event.GetAlert(), event.GetResolved(), count, m.Language)))
	}

	return notes
}
