package run

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/dakik-dev/dakik/internal/api/scope"
	"github.com/dakik-dev/dakik/internal/automation/jobdef"
	"github.com/dakik-dev/dakik/internal/column"
)

// A limit sorts devices into groups, and gives each group so many places. A place is taken by an activity, for as long as
// that may be on.
//
//   - limit_wait.go: a device's pass sends no limited start, but puts it in the line of a group.
//   - limit_group.go: whether a group has room for a start.
//   - limit_turn.go: a pass over the lines, which sees all devices, sends the starts whose turn has come.

// Limit caps the activities of groups of devices, and spaces their starts.
type Limit struct {
	ID     int64
	Name   string
	Labels map[string]string
	// GroupBy is a label's key. With neither it nor PerDevice, there is one group.
	GroupBy   string
	PerDevice bool
	// CommandType is empty for every type that starts an activity.
	CommandType string
	// MaxActive is zero for any number.
	MaxActive   int32
	MinStartGap time.Duration
}

// Selects reports whether a device with those labels is in one of the limit's groups.
func (l *Limit) Selects(labels map[string]string) bool {
	_, grouped := labels[l.GroupBy]

	return (grouped || l.GroupBy == "") && scope.Scope(l.Labels).Includes(labels)
}

// SameGroups reports whether two versions of a limit count the same activities in the same groups.
func (l *Limit) SameGroups(other *Limit) bool {
	return maps.Equal(l.Labels, other.Labels) && l.GroupBy == other.GroupBy && l.PerDevice == other.PerDevice && l.CommandType == other.CommandType
}

// GroupOf returns the group of a device that the limit selects.
func (l *Limit) GroupOf(d *Device) column.Group {
	if l.PerDevice {
		return column.Group{LimitID: l.ID, Key: d.ID}
	}

	return column.Group{LimitID: l.ID, Key: d.Labels[l.GroupBy]}
}

func (l *Limit) counts(commandType string, types jobdef.CommandTypes) bool {
	return (l.CommandType == "" || l.CommandType == commandType) && types.StartsActivity(commandType)
}

// Limits is some limits, indexed. The zero value has none.
type Limits struct {
	byID    map[int64]*Limit
	indexed index[*Limit]
}

// IndexLimits indexes limits.
func IndexLimits(all ...*Limit) Limits {
	limits := Limits{byID: map[int64]*Limit{}}

	for _, l := range all {
		limits.byID[l.ID] = l
		limits.indexed.add(l, nil, l.Labels)
	}

	return limits
}

// Get returns nil if there is no such limit.
func (limits Limits) Get(id int64) *Limit {
	return limits.byID[id]
}

// Count is how many limits there are.
func (limits Limits) Count() int {
	return len(limits.byID)
}

// Selecting returns the limits of a device with those labels: those for each device first, and then the oldest.
func (limits Limits) Selecting(labels map[string]string) (found []*Limit) {
	if limits.Count() == 0 {
		return nil
	}

	for l := range limits.indexed.near("", labels) {
		if l.Selects(labels) {
			found = append(found, l)
		}
	}

	slices.SortFunc(found, func(a, b *Limit) int { return cmp.Or(trueFirst(a.PerDevice, b.PerDevice), cmp.Compare(a.ID, b.ID)) })

	return found
}

// Groups returns all that the device is in.
func (d *Device) Groups() []column.Group {
	groups := make([]column.Group, len(d.Limits))
	for i, l := range d.Limits {
		groups[i] = l.GroupOf(d)
	}

	return groups
}

// limits reports whether a run of the device needs a place.
func (d *Device) limits(r *Run, types jobdef.CommandTypes) bool {
	return slices.ContainsFunc(d.Limits, func(l *Limit) bool { return l.counts(r.CommandType, types) })
}

// groupsFor returns those in which a run needs a place.
func (d *Device) groupsFor(r *Run, types jobdef.CommandTypes) (groups []column.Group) {
	for _, l := range d.Limits {
		if l.counts(r.CommandType, types) {
			groups = append(groups, l.GroupOf(d))
		}
	}

	return groups
}

// Place is an activity that a group counts.
type Place struct {
	column.Group

	DeviceID, CommandType string
	RunID                 int64
	StartedAt, EndsAt     time.Time
}

// Places returns what the device's activities take. Its run in flight must be among its Runs. So must a start that has
// ended unanswered and not yet expired, which may act even after a stop.
func (d *Device) Places(types jobdef.CommandTypes, now time.Time) (places []Place) {
	// Whoever retires a device has switched it off, and no stop could free its place.
	if d.Retired {
		return nil
	}

	running := d.Running(types, now)

	for _, r := range d.Runs {
		if !r.Open() && r.WakeAt != nil && types.StartsActivity(r.CommandType) {
			running = merge(running, r.activity(*r.SentAt, r.expiresAt(*r.SentAt), types), types)
		}
	}

	for _, l := range d.Limits {
		for _, a := range running {
			if l.counts(a.CommandType, types) {
				places = append(places, Place{
					Group: l.GroupOf(d), DeviceID: d.ID, CommandType: a.CommandType, RunID: a.RunID, StartedAt: a.StartedAt, EndsAt: endOf(a),
				})
			}
		}
	}

	return places
}
