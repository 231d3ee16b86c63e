package main

import (
	"context"
	"fmt"
	"time"

	"connectrpc.com/connect/v2"

	adminv1 "github.com/dakik-dev/dakik/gen/dakik/admin/v1"
)

const (
	// These are far shorter than a burst, so dispatch never waits for a timer, and no idle time hides what alerts cost.
	stormTimeout    = time.Second
	stormRetryDelay = 100 * time.Millisecond

	stormTarget       = 1.1
	stormMessages     = 10
	firstAlertSeconds = 10
)

// stormMarks are the instants at which dispatch had got so far.
type stormMarks struct{ firstTimeout, lastTimeout, lastRetry, lastEnding time.Time }

// stormOutcome is what one storm took.
type stormOutcome struct {
	// These are seconds from the burst's instant.
	timeouts, retries, endings float64
	// These are seconds from the first timeout, and zero for a binary without alerts.
	firstAlert, firstMessage, allCounted float64

	messages float64
}

// storm is a burst that nobody answers: each run times out, is retried, times out again and is lost.
func storm(ctx context.Context, r *rig) error {
	devices := r.size(burstSize)

	outcomes, err := outcomesInTurns[[]stormOutcome](r.runs, stormOf(ctx, r, devices))
	if err != nil {
		return err
	}

	fmt.Printf("\n%d devices that do not answer\n", devices)

	column(outcomes[0], func(o stormOutcome) float64 { return o.endings }).print("Seconds until the last run is lost", 2, "")
	printStormAlerts(outcomes[0], devices)

	return nil
}

func stormAgainstBaseline(ctx context.Context, r *rig) error {
	devices := r.size(burstSize)

	outcomes, err := inTurnsWithBaseline(r, stormOf(ctx, r, devices))
	if err != nil {
		return err
	}

	endings := func(o stormOutcome) float64 { return o.endings }

	printOverBaseline(fmt.Sprintf("A storm of %d, until the last first timeout", devices), outcomes, func(o stormOutcome) float64 { return o.timeouts })
	printOverBaseline("Until the last retry", outcomes, func(o stormOutcome) float64 { return o.retries })
	printOverBaseline("Until the last run is lost", outcomes, endings)
	column(outcomes[1], endings).over(column(outcomes[0], endings)).printAtMost("  which is all of dispatch", 2, stormTarget)
	printStormAlerts(outcomes[1], devices)

	return nil
}

func printStormAlerts(outcomes []stormOutcome, devices int) {
	of := func(figure func(stormOutcome) float64) figures { return column(outcomes, figure) }

	of(func(o stormOutcome) float64 { return o.messages }).printAtMost("Messages to the subscriber", 0, stormMessages)
	of(func(o stormOutcome) float64 { return o.firstAlert }).printAtMost("Seconds from the first timeout to an alert", 1, firstAlertSeconds)
	of(func(o stormOutcome) float64 { return o.firstMessage }).print("  to a message", 1, "")
	of(func(o stormOutcome) float64 { return o.allCounted }).print(fmt.Sprintf("  until both kinds of alert have counted %d", devices), 1, "")
}

func stormOf(ctx context.Context, r *rig, devices int) func() (stormOutcome, error) {
	return retryOnOverrun(r, func() (outcome stormOutcome, err error) {
		g, err := r.startGateway(ctx, devices)
		if err != nil {
			return outcome, err
		}
		defer g.stop()

		told := startSubscriber()
		defer told.Close()

		err = told.subscribe(ctx, g.server)

		hasAlerts := err == nil
		if !hasAlerts && (r.binary != r.baseline || connect.CodeOf(err) != connect.CodeUnimplemented) {
			return outcome, err
		}

		instant, marks, err := g.storm(ctx)
		if err != nil {
			return outcome, err
		}

		since := func(mark time.Time) float64 { return mark.Sub(instant).Seconds() }
		outcome = stormOutcome{timeouts: since(marks.lastTimeout), retries: since(marks.lastRetry), endings: since(marks.lastEnding)}

		r.logf("the storm's last run was lost after %.2f s", outcome.endings)

		if hasAlerts {
			err = g.followAlerts(ctx, told, marks.firstTimeout, &outcome)
		}

		return outcome, err
	})
}

// storm returns once every run is lost.
func (g *gateway) storm(ctx context.Context) (instant time.Time, marks stormMarks, err error) {
	if err := g.database.retryOnce(ctx, stormTimeout, stormRetryDelay); err != nil {
		return instant, marks, err
	}

	if instant, err = g.allDueSoon(ctx); err != nil {
		return instant, marks, err
	}

	if _, err := g.receive(ctx, 1); err != nil {
		return instant, marks, err
	}

	if err := g.database.awaitAllEnded(ctx); err != nil {
		return instant, marks, err
	}

	marks, err = g.database.readStorm(ctx, g.devices)

	return instant, marks, err
}

// followAlerts fails unless the alerts, and then the subscriber, count every device as failing and every run as lost.
func (g *gateway) followAlerts(ctx context.Context, told *subscriber, firstTimeout time.Time, outcome *stormOutcome) error {
	ctx, cancel := context.WithTimeout(ctx, runTimeout)
	defer cancel()

	var alerts []*adminv1.Alert

	for counted := (tally{}); !counted.hasAll(g.devices); time.Sleep(200 * time.Millisecond) {
		listed, err := g.Admin.ListAlerts(ctx, &adminv1.ListAlertsRequest{State: adminv1.AlertState_ALERT_STATE_ANY})
		if err != nil {
			return fmt.Errorf("the alerts count %v: %w", counted, err)
		}

		alerts, counted = listed.GetAlerts(), tally{}
		for _, alert := range alerts {
			// An open alert leaves out the items that have resolved.
			if alert.GetResolvedAt() != nil || alert.GetNeedsAcknowledgement() {
				counted[alert.GetKind()] += int(alert.GetCount())
			}
		}
	}

	outcome.allCounted = time.Since(firstTimeout).Seconds()
	outcome.firstAlert = alerts[len(alerts)-1].GetOpenedAt().AsTime().Sub(firstTimeout).Seconds()

	// The resolution takes along the updates that would otherwise wait for minutes.
	for _, alert := range alerts {
		if alert.GetNeedsAcknowledgement() {
			if _, err := g.Admin.AcknowledgeAlert(ctx, &adminv1.AcknowledgeAlertRequest{Id: alert.GetId()}); err != nil {
				return err
			}
		}
	}

	arrivals, err := told.awaitResolved(ctx, g.devices)
	if err != nil {
		return err
	}

	outcome.messages, outcome.firstMessage = float64(len(arrivals)), arrivals[0].Sub(firstTimeout).Seconds()

	return nil
}

// tally counts items by their alerts' kind.
type tally map[adminv1.AlertKind]int

func (t tally) hasAll(devices int) bool {
	return t[adminv1.AlertKind_ALERT_KIND_DEVICE_FAILING] == devices && t[adminv1.AlertKind_ALERT_KIND_RUN_LOST] == devices
}
