package smtptest

import (
	"bytes"
	"encoding/base64"
	"errors"
	"io"
	"mime"
	"mime/multipart"
	"net/mail"
	"net/textproto"
	"slices"
	"strings"
	"sync"
)

// Mail is a mail as it arrived. All but Raw is decoded, and lines end in "\n".
type Mail struct {
	// To is the envelope's recipient.
	To                  string
	Subject, Text, HTML string
	// MessageID has its angle brackets.
	MessageID string
	// Header is as it arrived, and not decoded.
	Header mail.Header
	Images []Image
	Raw    []byte
}

// Image is a picture inside a mail.
type Image struct {
	// ContentID has no angle brackets.
	ContentID, ContentType string
	Content                []byte
}

// receivedMail is parsed only when a test asks for it, which a benchmark never does.
type receivedMail struct {
	to  string
	raw []byte

	parsing sync.Once
	mail    Mail
}

// Count is the length of Mails, without the parsing.
func (s *Server) Count() int {
	s.mutex.Lock()
	defer s.mutex.Unlock()

	return len(s.received)
}

// Mails lists, in order, every mail whose body arrived whole and was not refused, answered or not.
func (s *Server) Mails() []Mail {
	s.mutex.Lock()
	received := slices.Clone(s.received)
	s.mutex.Unlock()

	mails := make([]Mail, len(received))

	for i, arrived := range received {
		arrived.parsing.Do(func() {
			arrived.mail = Mail{To: arrived.to, Raw: arrived.raw}

			if err := arrived.mail.parse(); err != nil {
				s.tb.Errorf("the mail to %s is malformed: %v", arrived.to, err)
			}
		})

		mails[i] = arrived.mail
	}

	return mails
}

func (m *Mail) parse() error {
	message, err := mail.ReadMessage(bytes.NewReader(m.Raw))
	if err != nil {
		return err
	}

	m.Header, m.MessageID = message.Header, message.Header.Get("Message-ID")

	m.Subject, err = new(mime.WordDecoder).DecodeHeader(message.Header.Get("Subject"))
	if err != nil {
		return err
	}

	return m.parsePart(textproto.MIMEHeader(message.Header), message.Body)
}

func (m *Mail) parsePart(header textproto.MIMEHeader, body io.Reader) error {
	contentType, parameters, err := mime.ParseMediaType(header.Get("Content-Type"))
	if err != nil {
		return err
	}

	if strings.HasPrefix(contentType, "multipart/") {
		return m.parseParts(multipart.NewReader(body, parameters["boundary"]))
	}

	if header.Get("Content-Transfer-Encoding") == "base64" {
		body = base64.NewDecoder(base64.StdEncoding, body)
	}

	content, err := io.ReadAll(body)

	switch contentType {
	case "text/plain":
		m.Text = strings.ReplaceAll(string(content), "\r\n", "\n")
	case "text/html":
		m.HTML = strings.ReplaceAll(string(content), "\r\n", "\n")
	default:
		m.Images = append(m.Images, Image{ContentID: strings.Trim(header.Get("Content-ID"), "<>"), ContentType: contentType, Content: content})
	}

	return err
}

func (m *Mail) parseParts(parts *multipart.Reader) error {
	for {
		part, err := parts.NextPart()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}

		if err := m.parsePart(part.Header, part); err != nil {
			return err
		}
	}
}
