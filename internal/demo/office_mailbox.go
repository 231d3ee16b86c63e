package demo

import (
	_ "embed"
	"errors"
	"html/template"
	"io"
	"mime"
	"mime/multipart"
	"net/http"
	"net/mail"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/emersion/go-smtp"
)

//go:embed office_mailbox.html
var pageSource string

var page = template.Must(template.New("mailbox").Parse(pageSource))

// letter is a mail that has arrived, decoded.
type letter struct {
	Arrived                 time.Time
	To, Subject, Text, HTML string
}

// mailbox holds the mail of the whole office.
type mailbox struct {
	mutex   sync.Mutex
	letters []letter
}

func (m *mailbox) add(arrived letter) {
	m.mutex.Lock()
	defer m.mutex.Unlock()

	m.letters = append(m.letters, arrived)
}

// all are oldest first.
func (m *mailbox) all() []letter {
	m.mutex.Lock()
	defer m.mutex.Unlock()

	return slices.Clone(m.letters)
}

func (m *mailbox) servePage(w http.ResponseWriter, _ *http.Request) {
	// The sandboxed frames inherit this, so a mail's HTML can neither run nor fetch anything.
	w.Header().Set("Content-Security-Policy", "default-src 'none'; style-src 'unsafe-inline'")
	w.Header().Set("Content-Type", "text/html; charset=utf-8")

	_ = page.Execute(w, m.all())
}

// delivery is the mail server's side of one connection.
type delivery struct {
	mailbox *mailbox
	to      string
}

func (*delivery) Mail(string, *smtp.MailOptions) error { return nil }

func (d *delivery) Rcpt(to string, _ *smtp.RcptOptions) error {
	if to == closedAddress {
		return &smtp.SMTPError{Code: 550, EnhancedCode: smtp.EnhancedCode{5, 1, 1}, Message: "No such mailbox"}
	}

	d.to = to

	return nil
}

func (d *delivery) Data(content io.Reader) error {
	message, err := mail.ReadMessage(content)
	if err != nil {
		return err
	}

	subject, err := new(mime.WordDecoder).DecodeHeader(message.Header.Get("Subject"))
	if err != nil {
		return err
	}

	parts, err := readParts(message)
	if err != nil {
		return err
	}

	d.mailbox.add(letter{Arrived: time.Now(), To: d.to, Subject: subject, Text: parts["text/plain"], HTML: parts["text/html"]})

	return nil
}

func (*delivery) Reset() {}

func (*delivery) Logout() error { return nil }

// readParts returns the parts of a multipart mail by their media types.
func readParts(message *mail.Message) (map[string]string, error) {
	// Without a boundary, the first part fails.
	_, parameters, _ := mime.ParseMediaType(message.Header.Get("Content-Type"))
	reader, parts := multipart.NewReader(message.Body, parameters["boundary"]), map[string]string{}

	for {
		part, err := reader.NextPart()
		if errors.Is(err, io.EOF) {
			return parts, nil
		} else if err != nil {
			return nil, err
		}

		content, err := io.ReadAll(part)
		if err != nil {
			return nil, err
		}

		mediaType, _, _ := strings.Cut(part.Header.Get("Content-Type"), ";")
		parts[mediaType] = string(content)
	}
}
