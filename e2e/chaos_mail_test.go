//go:build e2e

package e2e

import (
	"context"
	"sync/atomic"
	"time"

	"google.golang.org/protobuf/types/known/fieldmaskpb"

	"github.com/dakik-dev/dakik/e2e/history"
	notificationv1 "github.com/dakik-dev/dakik/gen/dakik/notification/v1"
	"github.com/dakik-dev/dakik/internal/list"
	"github.com/dakik-dev/dakik/internal/mail/smtp/smtptest"
	"github.com/dakik-dev/dakik/internal/sleep"
)

const (
	// mailLatency keeps a mail on its way at nearly every moment, for a fault to strike.
	mailLatency = 80 * ms
	// peoplePerSecond makes the delivery last about as long as the faults.
	peoplePerSecond = 2.5
	// blocked is how many people the approver puts on the blocklist.
	blocked = 2
)

// mailPeers is the staff service, the mail server and the approver.
type mailPeers struct {
	world  *world
	today  *day
	server *smtptest.Server

	dropsBefore, dropsAfter, defers misbehaviour

	noDelay atomic.Bool
}

func startMailPeers(w *world) *mailPeers {
	o := &mailPeers{world: w, today: newDay(w.t, blocked+int(w.length.Seconds()*peoplePerSecond)), server: smtptest.Start(w.t)}

	o.server.OnRecipient(func(string) error {
		o.delay()

		if o.dropsBefore.applies() {
			return smtptest.ErrDrop
		}

		return nil
	})

	o.server.OnBody(func(to string) error {
		if o.defers.applies() {
			return smtptest.Reply(451, "4.3.0", "Try again later")
		}

		if to != approver {
			w.record(func(h *history.History) { h.Greetings = append(h.Greetings, history.Greeting{To: to, At: time.Now()}) })
		}

		o.delay()

		if o.dropsAfter.applies() {
			return smtptest.ErrDrop
		}

		return nil
	})

	return o
}

// delay stops with the faults, so that whoever is left is mailed quickly.
func (o *mailPeers) delay() {
	if !o.noDelay.Load() {
		time.Sleep(mailLatency)
	}
}

func (o *mailPeers) flags() []string {
	return o.today.flags(o.server.URL, "--log-level", "info", "--notification-tick", "1s", "--smtp-timeout", "5s")
}

func (o *mailPeers) enable() {
	w := o.world

	ctx, cancel := context.WithTimeout(w.t.Context(), waitTimeout)
	defer cancel()

	call(ctx, w.caller, w.Notification.AddApprover, &notificationv1.AddApproverRequest{Email: approver, RequestId: approver})
	call(ctx, w.caller, w.Notification.UpdateSettings, &notificationv1.UpdateSettingsRequest{
		Settings:   &notificationv1.Settings{Enabled: new(true), Timezone: o.today.zone, AllowedDomains: []string{"sirket.example"}},
		UpdateMask: &fieldmaskpb.FieldMask{Paths: []string{"enabled", "timezone", "allowed_domains"}},
	})
}

// approve lets the day wait for a tenth of the trial, takes some people off its list, and approves the rest.
func (o *mailPeers) approve(ctx context.Context) {
	w := o.world

	retryUntil(ctx, func() bool {
		return len(call(ctx, w.caller, w.Notification.ListRuns, &notificationv1.ListRunsRequest{}).GetRuns()) > 0
	})
	sleep.For(ctx, w.length/10)

	addresses := list.Map(o.today.people[:len(o.today.people)-leftOut], func(person map[string]string) string { return person["email"] })
	invited := len(addresses) - blocked

	for _, address := range addresses[invited:] {
		call(ctx, w.caller, w.Notification.AddToBlocklist, &notificationv1.AddToBlocklistRequest{Email: address, RequestId: address})
	}

	w.record(func(h *history.History) { h.Invited, h.ApprovalAsked = addresses[:invited], time.Now() })
	_, last := timedCall(ctx, w.caller, w.Notification.ApproveRun, &notificationv1.ApproveRunRequest{Date: o.today.date})
	w.record(func(h *history.History) { h.Approval = last })
}
