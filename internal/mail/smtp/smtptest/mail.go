package smtptest

import (
	"bytes"
	"errors"
	"io"
	"mime"
	"mime/multipart"
	"net/mail"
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
	Raw       []byte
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

	m.MessageID = message.Header.Get("Message-ID")

	m.Subject, err = new(mime.WordDecoder).DecodeHeader(message.Header.Get("Subject"))
	if err != nil {
		return err
	}

	_, parameters, err := mime.ParseMediaType(message.Header.Get("Content-Type"))
	if err != nil {
		return err
	}

	parts := multipart.NewReader(message.Body, parameters["boundary"])

	for {
		part, err := parts.NextPart()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}

		content, err := io.ReadAll(part)
		if err != nil {
			return err
		}

		text := strings.ReplaceAll(string(content), "\r\n", "\n")

		if strings.HasPrefix(part.Header.Get("Content-Type"), "text/html") {
			m.HTML = text
		} else {
			m.Text = text
		}
	}
}
