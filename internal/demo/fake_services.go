package demo

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"sync"
	"time"

	"github.com/emersion/go-smtp"
)

// Sender is whom the demo's mail should come from.
const Sender = "Personnel <personnel@" + mailDomain + ">"

const (
	mailDomain = "farm.example"

	approverAddress = "hr@" + mailDomain
	blockedAddress  = "omar@" + mailDomain
	// unknownAddress is on the staff list, but the mail server no longer knows it.
	unknownAddress = "tom@" + mailDomain

	maxMailBytes = 1 << 20
)

// staff have their birthday every day.
var staff = []map[string]string{
	{"name": "Ayşe Yılmaz", "email": "ayse@" + mailDomain, "title": "Agronomist", "unit": "Orchard"},
	{"name": "Ben Carter", "title": "Picker", "unit": "Orchard"},
	{"name": "Mei Chen", "email": "mei@" + mailDomain, "title": "Engineer", "unit": "Irrigation"},
	{"name": "Omar Haddad", "email": blockedAddress, "title": "Mechanic", "unit": "Workshop"},
	{"name": "Lena Vogel", "email": "lena@contractor.example", "title": "Surveyor", "unit": "Irrigation"},
	{"name": "Seán O'Neill", "email": "sean@" + mailDomain, "title": "Accountant", "unit": "Office"},
	{"name": "Tom Baker", "email": unknownAddress, "title": "Driver", "unit": "Transport"},
}

// FakeServices are what the daily mail needs around it, on loopback: a staff service, and a mail server that passes nothing on.
type FakeServices struct {
	// StaffURL and SMTPURL are what --staff-url and --smtp-url would be given.
	StaffURL, SMTPURL string
	// MailboxURL is a page that shows every mail.
	MailboxURL string
	// Close stops both servers.
	Close func()

	mailbox *mailbox
}

// StartFakeServices starts both services.
func StartFakeServices(ctx context.Context) (*FakeServices, error) {
	webPort, err := listen(ctx)
	if err != nil {
		return nil, err
	}

	mailPort, err := listen(ctx)
	if err != nil {
		webPort.Close()

		return nil, err
	}

	box := &mailbox{}

	routes := http.NewServeMux()
	routes.HandleFunc("GET /{$}", box.servePage)
	routes.HandleFunc("GET /staff/{date}", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(staff)
	})

	webServer := &http.Server{Handler: routes, ReadHeaderTimeout: 10 * time.Second}

	mailServer := smtp.NewServer(smtp.BackendFunc(func(*smtp.Conn) (smtp.Session, error) { return &smtpSession{mailbox: box}, nil }))
	mailServer.Domain, mailServer.MaxMessageBytes, mailServer.MaxRecipients = mailDomain, maxMailBytes, 1
	mailServer.ErrorLog = log.New(io.Discard, "", 0)

	var serving sync.WaitGroup

	serving.Go(func() { _ = webServer.Serve(webPort) })
	serving.Go(func() { _ = mailServer.Serve(mailPort) })

	return &FakeServices{
		StaffURL:   fmt.Sprintf("http://%s/staff/{date}", webPort.Addr()),
		SMTPURL:    fmt.Sprintf("smtp://%s?tls=none", mailPort.Addr()),
		MailboxURL: fmt.Sprintf("http://%s", webPort.Addr()),
		Close: func() {
			webServer.Close()
			mailServer.Close()

			// The mail server closes only a port that it has begun to serve.
			mailPort.Close()
			serving.Wait()
		},
		mailbox: box,
	}, nil
}

func listen(ctx context.Context) (net.Listener, error) {
	return new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
}
