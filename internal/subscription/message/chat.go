package message

import (
	"encoding/json"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"unicode"

	adminv1 "github.com/dakik-dev/dakik/gen/dakik/admin/v1"
	"github.com/dakik-dev/dakik/internal/list"
	"github.com/dakik-dev/dakik/internal/mail"
)

const maxLineLength = 1000

// teamsDomains are those of the webhooks of Teams' Workflows.
var teamsDomains = []string{".logic.azure.com", ".api.powerplatform.com"}

type chatLine struct{ text, link string }

// Chat is the body for a chat's incoming webhook at that URL: a line for each event. Slack and Mattermost take it as text.
// Teams' Workflows want a card among the attachments, a field to which the other two give a meaning of their own.
func (m Message) Chat(webhookURL string) ([]byte, error) {
	lines := list.Map(m.Events, func(event *adminv1.AlertEvent) chatLine {
		text := strings.Join(append([]string{m.words().headline(event) + "."}, m.notes(event)...), " ")

		return chatLine{text: plain(text), link: m.link(event.GetAlert().GetPath())}
	})
	if m.isTest() {
		lines = []chatLine{{text: plain(fmt.Sprintf(m.words().testSentence, m.Subscription)), link: m.link(subscriptionsPath)}}
	}

	if isTeams(webhookURL) {
		return json.Marshal(m.card(lines))
	}

	return json.Marshal(map[string]string{"text": strings.Join(list.Map(lines, func(line chatLine) string { return line.text + " " + line.link }), "\n")})
}

func isTeams(webhookURL string) bool {
	parsed, err := url.Parse(webhookURL)

	return err == nil && slices.ContainsFunc(teamsDomains, func(domain string) bool { return strings.HasSuffix(strings.ToLower(parsed.Hostname()), domain) })
}

func (m Message) card(lines []chatLine) map[string]any {
	blocks := list.Map(lines, func(line chatLine) map[string]any {
		return map[string]any{"type": "TextBlock", "wrap": true, "text": fmt.Sprintf("%s [%s](%s)", line.text, m.words().open, line.link)}
	})

	return map[string]any{"type": "message", "attachments": []map[string]any{{
		"contentType": "application/vnd.microsoft.card.adaptive",
		"content":     map[string]any{"type": "AdaptiveCard", "version": "1.2", "body": blocks},
	}}}
}

// plain keeps what a device wrote from being a mention, a link or markup. The chats share no way to escape a character, so
// one that could mean something gives way to one that looks like it.
func plain(text string) string {
	const (
		harmless    = ` ,;-+=%/()'"!?`
		toFullWidth = '！' - '!'
		oneDot      = '․'
	)

	chars := []rune(" " + mail.OneLine(text, maxLineLength) + " ")
	inWord := func(char rune) bool { return unicode.IsLetter(char) || unicode.IsDigit(char) }

	var out strings.Builder

	for i := 1; i < len(chars)-1; i++ {
		switch before, char, after := chars[i-1], chars[i], chars[i+1]; {
		case unicode.Is(unicode.Cf, char): // These are invisible, and some reverse the text that follows.
		case char > unicode.MaxASCII, inWord(char), strings.ContainsRune(harmless, char),
			char == '_' && inWord(before) && inWord(after),
			(char == '.' || char == ':') && (after == ' ' || unicode.IsDigit(before) && unicode.IsDigit(after)):
			out.WriteRune(char)
		case char == '.': // The full-width one still separates the parts of a domain.
			out.WriteRune(oneDot)
		default:
			out.WriteRune(char + toFullWidth)
		}
	}

	return out.String()
}
