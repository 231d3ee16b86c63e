package server

import (
	_ "embed"
	"html/template"
	"log/slog"
	"net/http"
	"strings"

	notificationv1 "github.com/dakik-dev/dakik/gen/dakik/notification/v1"
	"github.com/dakik-dev/dakik/internal/notification"
)

//go:embed opt_out.html
var optOutHTML string

var optOutPage = template.Must(template.New("opt-out").Parse(optOutHTML))

// optOutText is what the page says in one language.
type optOutText struct {
	Tag, Title, Text, Button string
}

var optOutTexts = map[notificationv1.Language]map[notification.OptOutState]optOutText{
	notificationv1.Language_LANGUAGE_TURKISH: {
		notification.OptOutUnconfirmed: {
			Tag: "tr", Title: "Kutlama e-postaları durdurulsun mu?", Button: "Evet, artık gönderilmesin",
			Text: "Onaylarsanız, bu bağlantıyı içeren e-postanın geldiği adresinize bir daha kutlama gönderilmez. Kurumun diğer e-postaları bundan etkilenmez.",
		},
		notification.OptOutDone: {
			Tag: "tr", Title: "Artık kutlama e-postası almayacaksınız",
			Text: "Başka bir şey yapmanız gerekmiyor. Fikrinizi değiştirirseniz kutlamayı gönderen birime başvurun.",
		},
		notification.OptOutSample: {
			Tag: "tr", Title: "Bu bir örnek bağlantıdır",
			Text: "Bir önizlemeden ya da deneme e-postasından geliyor ve hiçbir şeyi değiştirmez. Gerçek kutlamada herkesin kendi bağlantısı olur.",
		},
		notification.OptOutInvalid: {
			Tag: "tr", Title: "Bu bağlantı çalışmıyor",
			Text: "Eksik kopyalanmış olabilir. Bağlantıyı e-postadan yeniden açın ya da kutlamayı gönderen birime başvurun.",
		},
	},
	notificationv1.Language_LANGUAGE_ENGLISH: {
		notification.OptOutUnconfirmed: {
			Tag: "en", Title: "Stop these greetings?", Button: "Yes, stop sending them",
			Text: "If you confirm, no more greetings go to the address that received this link. Other mail from your organisation is not affected.",
		},
		notification.OptOutDone: {
			Tag: "en", Title: "You will get no more greetings",
			Text: "There is nothing more to do. If you change your mind, tell the office that sent the greeting.",
		},
		notification.OptOutSample: {
			Tag: "en", Title: "This is a sample link",
			Text: "It comes from a preview or a test mail, and changes nothing. In a real greeting, each person has a link of their own.",
		},
		notification.OptOutInvalid: {
			Tag: "en", Title: "This link does not work",
			Text: "Part of it may be missing. Open it from the mail again, or tell the office that sent the greeting.",
		},
	},
}

// optOutFailure has both languages, since the settings may be what could not be read.
var optOutFailure = []optOutText{
	{Tag: "tr", Title: "İsteğiniz şu anda alınamıyor", Text: "Lütfen birkaç dakika sonra bağlantıyı yeniden açın."},
	{Tag: "en", Title: "Your request cannot be taken now", Text: "Please open the link again in a few minutes."},
}

// optOutHandler serves the link in a greeting. Mail scanners open links, so only a POST changes anything: the page's
// form, or a mail program's one click (RFC 8058). The token is the whole proof, so neither origin nor body is looked at.
type optOutHandler struct {
	optOuts *notification.OptOuts
	logger  *slog.Logger
}

func (h optOutHandler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	state, language, err := h.optOuts.Visit(r.Context(), strings.TrimPrefix(r.URL.Path, notification.OptOutPath), r.Method == http.MethodPost)
	status, texts := http.StatusOK, []optOutText{optOutTexts[language][state]}

	switch {
	case err != nil:
		status, texts = http.StatusServiceUnavailable, optOutFailure

		if r.Context().Err() == nil {
			h.logger.Warn("an opt-out link was not served", "error", err)
		}
	case state == notification.OptOutInvalid:
		status = http.StatusNotFound
	}

	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.Header().Set("Cache-Control", "no-store")
	w.Header().Set("Referrer-Policy", "no-referrer")
	w.WriteHeader(status)

	_ = optOutPage.Execute(w, texts) // It fails only if the visitor has gone.
}
