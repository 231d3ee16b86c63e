package devicefile

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	apiv1 "github.com/dakik-dev/dakik/gen/dakik/api/v1"
	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/internal/api/apierror"
	"github.com/dakik-dev/dakik/internal/api/scope"
	"github.com/dakik-dev/dakik/internal/automation/devicedef"
	"github.com/dakik-dev/dakik/internal/automation/importfile"
	"github.com/dakik-dev/dakik/internal/spreadsheet"
)

var errNotTheCallers = apierror.New(apiv1.ErrorReason_ERROR_REASON_OUT_OF_SCOPE,
	"none of your devices has this id, and a caller who is limited to some devices cannot register one")

// Plan is what an import is to write, and its summary of that. Give it every stored device, and then every row.
type Plan struct {
	file    *File
	caller  scope.Scope
	fleet   fleet
	summary *importfile.Summary
	changes []devicedef.Change

	// firstRows has the first row of each id.
	firstRows map[string]int32
	// addresses has the id of each device that the rows so far leave in service.
	addresses map[string]string
}

// NewPlan returns an empty plan.
func NewPlan(file *File, caller scope.Scope) *Plan {
	p := &Plan{
		file: file, caller: caller, fleet: newFleet(), summary: importfile.NewSummary(file.upload, Form),
		firstRows: make(map[string]int32, file.Len()), addresses: make(map[string]string, file.Len()),
	}

	for row := range file.Rows() {
		if id := row.Text("id"); p.firstRows[id] == 0 {
			p.firstRows[id] = row.Number()
		}
	}

	return p
}

// AddStored tells the plan of a device that is registered.
func (p *Plan) AddStored(device *devicedef.Device) {
	p.fleet.add(device, p.caller.Includes(device.Labels), p.firstRows[device.ID] != 0)
}

// AddRow checks a row, and plans what it does. What is wrong with the row is noted on the file.
func (p *Plan) AddRow(row spreadsheet.Row, now time.Time) {
	old, matched := p.match(row)

	wanted := &automationv1.Device{Id: row.Text("id")}
	if old != nil {
		wanted = devicedef.Encode(old)
	}

	if p.applyRow(row, wanted); !matched {
		return
	}

	change, err := p.check(old, wanted, now)
	if err != nil {
		row.Refuse("", err)

		return
	}

	if !row.Bad() {
		p.checkAddress(row, change)
	}

	if !row.Bad() {
		p.add(row.Number(), change)
	}
}

// match returns the row's device, or nil for a new one. It refuses a new id that nearly matches a device which has no
// row, since that is more likely the same device retyped than a second one.
func (p *Plan) match(row spreadsheet.Row) (old *devicedef.Device, ok bool) {
	row.Require("id")

	id := row.ID("id")
	old = p.fleet.named[id]

	switch lookalike := p.fleet.lookalikes[strings.ToLower(id)]; {
	case id == "":
	case p.firstRows[id] != row.Number():
		row.Note("id", spreadsheet.Fault{Cause: spreadsheet.RepeatedRow, OtherRow: p.firstRows[id]})
	case old == nil && p.caller.Limited():
		row.Refuse("id", errNotTheCallers)
	case old == nil && slices.Contains([]string{"total", "toplam"}, spreadsheet.Fold(id)):
		row.Refuse("id", errors.New("this looks like a row of totals, and not a device; delete the row"))
	case old == nil && lookalike != "":
		row.Refuse("id", fmt.Errorf("it would double device %s, with another letter case or with digits that a spreadsheet has lost; "+
			"spell it as that device does or, if it is another, give that one a row too", lookalike))
	default:
		return old, true
	}

	return nil, false
}

func (p *Plan) check(old *devicedef.Device, wanted *automationv1.Device, now time.Time) (devicedef.Change, error) {
	if old == nil {
		return devicedef.Register(wanted, p.caller, now)
	}

	return devicedef.Revise(old, wanted, p.caller, now)
}

// checkAddress judges by how the whole file leaves the devices, so that two of them can swap.
func (p *Plan) checkAddress(row spreadsheet.Row, change devicedef.Change) {
	address := change.New.Address

	switch other := p.addresses[address]; {
	case change.Old != nil && address != change.Old.Address && address == importfile.AsNumber(change.Old.Address):
		row.Refuse("address", fmt.Errorf("it is the present address, %s, with digits that a spreadsheet has lost; "+
			"format the column as Text, and enter it again", change.Old.Address))
	case change.New.Retired:
	case other != "":
		row.Note("address", spreadsheet.Fault{
			Cause: spreadsheet.RepeatedRow, OtherRow: p.firstRows[other],
			Detail: fmt.Sprintf("%s and %s would both have the address %q", other, change.New.ID, address),
		})
	case p.fleet.holders[address] != nil:
		row.Refuse("address", devicedef.AddressInUse(p.fleet.holders[address], p.caller))
	default:
		p.addresses[address] = change.New.ID
	}
}

func (p *Plan) add(row int32, change devicedef.Change) {
	listed := &automationv1.ImportedJob{Row: row, DeviceId: change.New.ID, Name: change.New.Name}
	cells := func() []string { return formatRow(devicedef.Encode(change.New)) }

	if change.Old == nil {
		p.summary.Create(listed, cells)
	} else if !p.summary.Change(listed, change.New.Version, formatRow(devicedef.Encode(change.Old)), cells()) {
		return
	}

	p.changes = append(p.changes, change)
}

// Changes returns what is to be written, by id.
func (p *Plan) Changes() []devicedef.Change {
	slices.SortFunc(p.changes, func(a, b devicedef.Change) int { return cmp.Compare(a.New.ID, b.New.ID) })

	return p.changes
}

// HandingOver returns the ids of the devices whose address goes to another.
func (p *Plan) HandingOver() (ids []string) {
	for _, change := range p.changes {
		if old := change.Old; old != nil && !old.Retired && cmp.Or(p.addresses[old.Address], old.ID) != old.ID {
			ids = append(ids, old.ID)
		}
	}

	return ids
}

// Etag differs if the file does, or the devices that it registers and changes.
func (p *Plan) Etag() string {
	return p.summary.Etag()
}

// Summary says what the rows do.
func (p *Plan) Summary() *automationv1.ImportSummary {
	return p.summary.Encode(p.file.Table)
}
