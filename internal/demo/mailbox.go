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
	"net/textproto"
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
	w.Header().Set("Content-Security-Policy", "default-src 'none'; style-src 'unsafe-inline'; img-src data:")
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

	arrived := receivedMail{Arrived: time.Now(), To: d.to, Subject: subject}
	if err := arrived.readPart(textproto.MIMEHeader(message.Header), message.Body); err != nil {
		return err
	}

	d.mailbox.add(arrived)

	return nil
}

func (*smtpSession) Reset() {}

func (*smtpSession) Logout() error { return nil }

// readPart takes in a part and those within it. An image goes into the HTML, which comes before it.
func (m *receivedMail) readPart(header textproto.MIMEHeader, body io.Reader) error {
	mediaType, parameters, err := mime.ParseMediaType(header.Get("Content-Type"))
	if err != nil {
		return err
	}

	if boundary := parameters["boundary"]; boundary != "" {
		return m.readParts(multipart.NewReader(body, boundary))
	}

	content, err := io.ReadAll(body)

	switch text := string(content); mediaType {
	case "text/plain":
		m.Text = text
	case "text/html":
		m.HTML = text
	default:
		// An image is still in base64, cut into lines.
		m.HTML = strings.ReplaceAll(m.HTML, `"cid:`+strings.Trim(header.Get("Content-ID"), "<>")+`"`,
			`"data:`+mediaType+";base64,"+strings.Join(strings.Fields(text), "")+`"`)
	}

	return err
}

func (m *receivedMail) readParts(parts *multipart.Reader) error {
	for {
		part, err := parts.NextPart()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}

		if err := m.readPart(part.Header, part); err != nil {
			return err
		}
	}
}
