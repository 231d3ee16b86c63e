package jobfile

import (
	"fmt"
	"strings"

	"github.com/dakik-dev/dakik/internal/automation/devicedef"
	"github.com/dakik-dev/dakik/internal/automation/importfile"
	"github.com/dakik-dev/dakik/internal/automation/jobdef"
)

// NewDevices finds the ids that an import would register, and that more likely mean a device which is registered already.
type NewDevices struct {
	// Refused says why, by id.
	Refused map[string]error

	sites map[string]jobdef.Site
	// byLower has the new ids by their lower case.
	byLower map[string][]string
}

// FindNewDevices returns nil if all the file's devices have a site, and so are registered.
func FindNewDevices(ids []string, sites map[string]jobdef.Site) *NewDevices {
	found := &NewDevices{Refused: map[string]error{}, sites: sites, byLower: map[string][]string{}}

	for _, id := range ids {
		if _, registered := sites[id]; !registered {
			found.byLower[strings.ToLower(id)] = append(found.byLower[strings.ToLower(id)], id)
		}
	}

	if len(found.byLower) == 0 {
		return nil
	}

	return found
}

// Compare must be called with every registered device. A file that names both a device and its lookalike means both.
func (n *NewDevices) Compare(device *devicedef.Device) {
	if _, hasRow := n.sites[device.ID]; !hasRow {
		for _, id := range n.byLower[importfile.Lookalike(device.ID)] {
			n.Refused[id] = fmt.Errorf("it would double device %s, with another letter case or with digits that a spreadsheet has lost; "+
				"spell it as that device does or, if it is another, register it first", device.ID)
		}
	}

	for _, id := range n.byLower[strings.ToLower(device.Address)] {
		if id == device.Address && !device.Retired {
			n.Refused[id] = fmt.Errorf("it is the address of device %s; name a device by its id", device.ID)
		}
	}
}
