package smtp

import (
	"bytes"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/dakik-dev/dakik/internal/mail"
)

const (
	// wordBytes keeps an encoded word and its header's name within the 76 columns of RFC 2047.
	wordBytes = 39
	// maxLineLength is RFC 5322's, without the CRLF.
	maxLineLength = 998
)

var (
	// These two keep out what could end a command or a header.
	safeAddress   = regexp.MustCompile(`^[ -~]+@[!-;=?-~]+$`)
	safeMessageID = regexp.MustCompile(`^<[!-;=?-~]+>$`)

	printableWords = regexp.MustCompile(`^[!-~]+(?: [!-~]+)*$`)
)

// encodedMessage is a mail that is ready for the wire. The addresses have their angle brackets.
type encodedMessage struct {
	from, to string
	pieces   [][]byte
}

func encode(message mail.Message) (encodedMessage, error) {
	if !safeAddress.MatchString(message.From.Address) || !safeAddress.MatchString(message.To.Address) ||
		!safeMessageID.MatchString(message.MessageID) || message.ReplyTo != "" && !safeAddress.MatchString(message.ReplyTo) {
		return encodedMessage{}, errors.New("the mail has a malformed address or Message-ID")
	}

	if message.Date.IsZero() {
		message.Date = time.Now()
	}

	const roomForHeaders = 1024

	out := bytes.NewBuffer(make([]byte, 0, roomForHeaders+(len(message.Text)+len(message.HTML))*3/2))
	header := func(name, value string) { out.WriteString(name + ": " + value + "\r\n") }

	header("Date", message.Date.Format(time.RFC1123Z))
	header("From", addressHeader(message.From))
	header("To", addressHeader(message.To))
	header("Subject", subjectHeader(message.Subject))
	header("Message-ID", message.MessageID)
	header("Auto-Submitted", "auto-generated")

	if message.ReplyTo != "" {
		header("Reply-To", bracketed(mail.Address{Address: message.ReplyTo}))
	}

	if message.OptOutURL != "" {
		// RFC 2369 allows no white space between the brackets, so the line cannot be folded.
		const name = "List-Unsubscribe"

		link := "<" + asciiURL(message.OptOutURL) + ">"
		if len(name+": ")+len(link) > maxLineLength {
			return encodedMessage{}, errors.New("the opt-out link is too long for a header; shorten --public-url")
		}

		header(name, link)
		header("List-Unsubscribe-Post", "List-Unsubscribe=One-Click")
	}

	header("MIME-Version", "1.0")

	return encodedMessage{from: bracketed(message.From), to: bracketed(message.To), pieces: appendBody(out, message)}, nil
}

func (m encodedMessage) writeTo(out io.Writer) error {
	for _, piece := range m.pieces {
		if _, err := out.Write(piece); err != nil {
			return err
		}
	}

	return nil
}

// asciiURL percent-encodes what cannot stand between a header's angle brackets.
func asciiURL(url string) string {
	encoded := make([]byte, 0, len(url))

	for _, char := range []byte(url) {
		if char <= ' ' || char > '~' || char == '<' || char == '>' {
			encoded = fmt.Appendf(encoded, "%%%02X", char)
		} else {
			encoded = append(encoded, char)
		}
	}

	return string(encoded)
}

func bracketed(address mail.Address) string {
	return (&mail.Address{Address: address.Address}).String()
}

func addressHeader(address mail.Address) string {
	if isPlain(address.Name) {
		return address.String()
	}

	return encodeWords(address.Name) + "\r\n " + bracketed(address)
}

func subjectHeader(subject string) string {
	if isPlain(subject) {
		return subject
	}

	return encodeWords(subject)
}

// isPlain reports whether text fits on a header's line, and every reader will take it as it stands.
func isPlain(text string) bool {
	const maxLength = 68

	return text == "" || len(text) <= maxLength && printableWords.MatchString(text) && !strings.Contains(text, "=?")
}

// encodeWords is here because mime.WordEncoder passes all ASCII through, even text that looks like an encoded word.
func encodeWords(text string) string {
	var words []string

	for text = strings.ToValidUTF8(text, "\uFFFD"); text != ""; {
		end := min(len(text), wordBytes)
		for end < len(text) && !utf8.RuneStart(text[end]) {
			end--
		}

		words = append(words, "=?utf-8?b?"+base64.StdEncoding.EncodeToString([]byte(text[:end]))+"?=")
		text = text[end:]
	}

	return strings.Join(words, "\r\n ")
}
