package automationcmd

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/internal/cli/exit"
	"github.com/dakik-dev/dakik/internal/cli/format"
	"github.com/dakik-dev/dakik/internal/cli/output"
	"github.com/dakik-dev/dakik/internal/cli/remote"
	"github.com/dakik-dev/dakik/internal/list"
)

const (
	// devicesShown keeps a fleet that is away from filling the screen, and devicesNamed from filling an error.
	devicesShown = 20
	devicesNamed = 5
	// devicesSearched is how far a wait looks among the unconfirmed devices for those that have failed.
	devicesSearched = 1000
)

type holdWaitFlag struct {
	Wait bool `help:"Follow the devices' answers. Exit with 0 only when all have confirmed, with 1 if any has failed, and with 3 if some are still pending."`
}

// holdReport is what was last read of a hold.
type holdReport struct {
	server      *remote.Server
	zone        *time.Location
	found       *automationv1.GetHoldResponse
	unconfirmed []*automationv1.UnconfirmedDevice
}

func newHoldReport(server *remote.Server, hold *automationv1.Hold) *holdReport {
	return &holdReport{server: server, zone: time.Local, found: &automationv1.GetHoldResponse{Hold: hold}}
}

func (r *holdReport) id() int64 {
	return r.found.GetHold().GetId()
}

func (r *holdReport) readProgress(ctx context.Context) error {
	found, err := remote.Call(ctx, r.server, r.server.Automation.GetHold, &automationv1.GetHoldRequest{Id: r.id()})
	if err == nil {
		r.found = found
	}

	return err
}

func (r *holdReport) readUnconfirmed(ctx context.Context, limit uint32) error {
	if r.unconfirmed = nil; unconfirmedCount(r.found.GetProgress()) == 0 {
		return nil
	}

	listed, err := listUnconfirmed(ctx, r.server, r.id(), limit)
	r.unconfirmed = listed.GetDevices()

	return err
}

func (r *holdReport) show() error {
	rows := holdDetails(r.found.GetHold(), r.found.GetProgress(), r.zone)
	if len(r.unconfirmed) > 0 {
		rows = append(append(rows, nil, strings.Split(unconfirmedHeading, ",")), list.Map(r.unconfirmed, unconfirmedRow)...)
	}

	err := r.server.Show(r.found, rows)

	if len(r.unconfirmed) == devicesShown && unconfirmedCount(r.found.GetProgress()) > devicesShown {
		r.server.Note("There are more unconfirmed devices; see dakik hold unconfirmed %d --limit 0.", r.id())
	}

	return err
}

// wait follows the hold until no device is pending or the hold ends, shows it, and fails unless all have confirmed.
func (r *holdReport) wait(ctx context.Context) error {
	waitErr := r.follow(ctx)

	// Whoever has interrupted the wait still needs to know where to drive.
	if err := r.readUnconfirmed(context.WithoutCancel(ctx), devicesShown); err != nil {
		r.server.Note("The unconfirmed devices could not be listed: %v", err)
	}

	if err := r.show(); err != nil {
		return err
	}

	switch progress := r.found.GetProgress(); {
	case waitErr != nil:
		return exit.Unknown(fmt.Errorf("%w; %s", waitErr, r.shortfall()))
	case progress.GetFailed() > 0:
		return errors.New(r.shortfall())
	case progress.GetPending() > 0:
		return exit.Unknown(errors.New(r.shortfall()))
	default:
		return nil
	}
}

// follow names a device as soon as it has failed, since the wait for the others may be long.
func (r *holdReport) follow(ctx context.Context) error {
	searchedAt, noted := int32(0), map[string]bool{}

	return remote.Poll(ctx, r.server, "Hold "+format.ID(r.id()), func() (string, bool, error) {
		if err := r.readProgress(ctx); err != nil {
			return "", false, err
		}

		hold, progress := r.found.GetHold(), r.found.GetProgress()
		pending := hold.GetActive() && progress.GetPending() > 0

		if pending && progress.GetFailed() != searchedAt && len(noted) < devicesShown {
			if err := r.readUnconfirmed(ctx, devicesSearched); err != nil {
				return "", false, err
			}

			searchedAt = progress.GetFailed()

			r.noteFailures(noted)
		}

		return holdState(hold) + "; " + holdProgressText(progress), pending, nil
	})
}

func (r *holdReport) noteFailures(noted map[string]bool) {
	for _, device := range r.unconfirmed {
		if id := device.GetDeviceId(); device.GetFailed() && !noted[id] && len(noted) < devicesShown {
			noted[id] = true

			r.server.Note("Hold %d: %s has FAILED: %s", r.id(), id, unconfirmedReason(device))
		}
	}
}

// shortfall says who has not confirmed, and whether Dakik goes on trying.
func (r *holdReport) shortfall() string {
	count := int(unconfirmedCount(r.found.GetProgress()))
	named := list.Map(r.unconfirmed[:min(len(r.unconfirmed), devicesNamed)], (*automationv1.UnconfirmedDevice).GetDeviceId)

	who := strings.Join(named, ", ") + format.If(count > len(named), fmt.Sprintf(" and %d more", count-len(named)))
	text := format.If(len(named) > 0, "NOT CONFIRMED by "+output.Escape(who)+"; ")

	if !r.found.GetHold().GetActive() {
		return fmt.Sprintf("%shold %d has ended, and repeats its commands no more", text, r.id())
	}

	return fmt.Sprintf("%shold %d stays in force: see dakik hold get %[2]d", text, r.id())
}
