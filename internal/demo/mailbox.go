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

//go:embed mailbox.html
var pageSource string

var page = template.Must(template.New("mailbox").Parse(pageSource))

// receivedMail is a mail that has arrived, decoded.
type receivedMail struct {
	Arrived                 time.Time
	To, Subject, Text, HTML string
}

// mailbox has every mail that has arrived.
type mailbox struct {
	mutex sync.Mutex
	mails []receivedMail
}

func (m *mailbox) add(arrived receivedMail) {
	m.mutex.Lock()
	defer m.mutex.Unlock()

	m.mails = append(m.mails, arrived)
}

// all are oldest first.
func (m *mailbox) all() []receivedMail {
	m.mutex.Lock()
	defer m.mutex.Unlock()

	return slices.Clone(m.mails)
}

func (m *mailbox) servePage(w http.ResponseWriter, _ *http.Request) {
	// The sandboxed frames inherit this, so a mail's HTML can neither run nor fetch anything.
	w.Header().Set("Content-Security-Policy", "default-src 'none'; style-src 'unsafe-inline'")
	w.Header().Set("Content-Type", "text/html; charset=utf-8")

	_ = page.Execute(w, m.all())
}

// smtpSession is the mail server's side of one connection.
type smtpSession struct {
	mailbox *mailbox
	to      string
}

func (*smtpSession) Mail(string, *smtp.MailOptions) error { return nil }

func (d *smtpSession) Rcpt(to string, _ *smtp.RcptOptions) error {
	if to == unknownAddress {
		return &smtp.SMTPError{Code: 550, EnhancedCode: smtp.EnhancedCode{5, 1, 1}, Message: "No such mailbox"}
	}

	d.to = to

	return nil
}

func (d *smtpSession) Data(content io.Reader) error {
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

	d.mailbox.add(receivedMail{Arrived: time.Now(), To: d.to, Subject: subject, Text: parts["text/plain"], HTML: parts["text/html"]})

	return nil
}

func (*smtpSession) Reset() {}

func (*smtpSession) Logout() error { return nil }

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
