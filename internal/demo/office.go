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

// Sender is whom the office's mail should come from.
const Sender = "Personnel <personnel@" + officeDomain + ">"

const (
	officeDomain = "farm.example"

	approverAddress = "hr@" + officeDomain
	blockedAddress  = "omar@" + officeDomain
	// closedAddress is on the staff list, but the mail server no longer knows it.
	closedAddress = "tom@" + officeDomain

	largestMail = 1 << 20
)

// staff have their birthday every day.
var staff = []map[string]string{
	{"name": "Ayşe Yılmaz", "email": "ayse@" + officeDomain, "title": "Agronomist", "unit": "Orchard"},
	{"name": "Ben Carter", "title": "Picker", "unit": "Orchard"},
	{"name": "Mei Chen", "email": "mei@" + officeDomain, "title": "Engineer", "unit": "Irrigation"},
	{"name": "Omar Haddad", "email": blockedAddress, "title": "Mechanic", "unit": "Workshop"},
	{"name": "Lena Vogel", "email": "lena@contractor.example", "title": "Surveyor", "unit": "Irrigation"},
	{"name": "Seán O'Neill", "email": "sean@" + officeDomain, "title": "Accountant", "unit": "Office"},
	{"name": "Tom Baker", "email": closedAddress, "title": "Driver", "unit": "Transport"},
}

// Office is what the daily mail needs around it, on loopback: a staff service, and a mail server that passes nothing on.
type Office struct {
	// StaffURL and SMTPURL are what --staff-url and --smtp-url would be given.
	StaffURL, SMTPURL string
	// MailboxURL is a page that shows every mail.
	MailboxURL string
	// Close stops the office's servers.
	Close func()

	mailbox *mailbox
}

// OpenOffice starts an office.
func OpenOffice(ctx context.Context) (*Office, error) {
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

	web := &http.Server{Handler: routes, ReadHeaderTimeout: 10 * time.Second}

	post := smtp.NewServer(smtp.BackendFunc(func(*smtp.Conn) (smtp.Session, error) { return &delivery{mailbox: box}, nil }))
	post.Domain, post.MaxMessageBytes, post.MaxRecipients = officeDomain, largestMail, 1
	post.ErrorLog = log.New(io.Discard, "", 0)

	var serving sync.WaitGroup

	serving.Go(func() { _ = web.Serve(webPort) })
	serving.Go(func() { _ = post.Serve(mailPort) })

	return &Office{
		StaffURL:   fmt.Sprintf("http://%s/staff/{date}", webPort.Addr()),
		SMTPURL:    fmt.Sprintf("smtp://%s?tls=none", mailPort.Addr()),
		MailboxURL: fmt.Sprintf("http://%s", webPort.Addr()),
		Close: func() {
			web.Close()
			post.Close()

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
