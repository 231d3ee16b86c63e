package run

import (
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"github.com/dakik-dev/dakik/internal/alert/cause"
	"github.com/dakik-dev/dakik/internal/automation/jobdef"
	"github.com/dakik-dev/dakik/internal/column"
)

// A device is failing from a failed attempt for as long as more will follow: a retry, or the command that supersedes it.
// A run that ends as a fault is lost. A hold's commands have an alert of their own while they are repeated.

// Failing returns the item for a run whose attempt has just failed in a new way, if that makes its device a failing one.
func (r *Run) Failing() (cause.Item, bool) {
	if r.newFailure == nil || r.fromHold() || !r.Open() && r.ErrorCode != CodeSuperseded {
		return cause.Item{}, false
	}

	return r.item(r.DeviceID, r.newFailure.Code, r.newFailure.Message), true
}

// Lost returns the item for a run that has just ended as a fault.
func (r *Run) Lost() (cause.Item, bool) {
	if !r.NeedsEvent || !r.Faulted() {
		return cause.Item{}, false
	}

	return r.item(fmt.Sprint(r.ID), r.ErrorCode, r.ErrorMessage), true
}

// Stop is as much of a hold's command as LeftOn needs.
type Stop struct {
	CommandType    string
	CommandPayload json.RawMessage
	Status         Status
	UpdatedAt      time.Time
}

// LeftOn reports whether an unconfirmed command of a hold that has ended leaves the device in doubt: its last attempt is still to be
// answered, or something that it was to end may still be on. A later start puts an end to that only if the device has answered it.
func (d *Device) LeftOn(stop Stop, types jobdef.CommandTypes, now time.Time) bool {
	return stop.Status != Failed || slices.ContainsFunc(d.stored(types, now), func(a column.Activity) bool {
		fromBefore := !a.StartedAt.After(stop.UpdatedAt) || a.Overlaps && !a.Confirmed

		return fromBefore && types[a.CommandType].EndedBy(a.CommandPayload, types[stop.CommandType], stop.CommandPayload)
	})
}

func (r *Run) item(key, code, message string) cause.Item {
	return cause.Item{Key: key, DeviceID: r.DeviceID, RecordID: r.ID, ErrorCode: code, Detail: Detail(r.CommandType, message)}
}

// Detail is what an alert says of a command's failure.
func Detail(commandType, message string) string {
	if message == "" {
		return commandType
	}

	return commandType + ": " + message
}
