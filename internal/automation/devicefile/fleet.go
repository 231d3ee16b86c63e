package devicefile

import (
	"cmp"
	"fmt"
	"regexp"

	"github.com/dakik-dev/dakik/internal/automation/devicedef"
	"github.com/dakik-dev/dakik/internal/automation/importfile"
	"github.com/dakik-dev/dakik/internal/spreadsheet"
)

// letters are folded apart from the rest of a value, whose punctuation tells plot 1.12 from plot 11.2.
var letters = regexp.MustCompile(`[\pL\pM]+`)

// fleet is what a plan needs to know of the stored devices. Those that the caller cannot see are only among the holders.
type fleet struct {
	// named are the devices that have a row, by id.
	named map[string]*devicedef.Device
	// holders are the other devices that are in service, by address.
	holders map[string]*devicedef.Device
	// lookalikes are the ids of the other devices, by what a person or a spreadsheet may have made of them.
	lookalikes map[string]string
	// keys are those of the labels in use, and foldedKeys has the first of them for each spreadsheet.Fold.
	keys       map[string]bool
	foldedKeys map[string]string
	// values has the first spelling of each label, by its key and its value without letter case and accents.
	values map[[2]string]spelt
}

// spelt is a label's value as one device has it.
type spelt struct {
	value, deviceID string
	// stored says that the device has it already, and the file only repeats it as an export does, or has no row for it.
	stored bool
}

func newFleet() fleet {
	return fleet{
		named: map[string]*devicedef.Device{}, holders: map[string]*devicedef.Device{},
		lookalikes: map[string]string{}, keys: map[string]bool{}, foldedKeys: map[string]string{}, values: map[[2]string]spelt{},
	}
}

func (f fleet) add(device *devicedef.Device, visible, hasRow bool) {
	if visible && hasRow {
		f.named[device.ID] = device
	} else if !device.Retired {
		f.holders[device.Address] = device
	}

	if !visible {
		return
	}

	if !hasRow {
		f.lookalikes[importfile.Lookalike(device.ID)] = device.ID
	}

	for key, value := range device.Labels {
		if !hasRow && !device.Retired {
			f.firstSpelling(key, spelt{value, device.ID, true})
		}

		if !f.keys[key] {
			folded := spreadsheet.Fold(key)
			f.keys[key], f.foldedKeys[folded] = true, min(key, cmp.Or(f.foldedKeys[folded], key))
		}
	}
}

// keySpelling returns a header's key as devices have it already. With a second spelling, a hold would miss some of them.
func (f fleet) keySpelling(key string) string {
	if f.keys[key] {
		return key
	}

	return cmp.Or(f.foldedKeys[spreadsheet.Fold(key)], key)
}

// firstSpelling returns the value as the first device has it, with whatever letter case and accents. That may be this one.
func (f fleet) firstSpelling(key string, this spelt) spelt {
	label := [2]string{key, letters.ReplaceAllStringFunc(this.value, spreadsheet.Fold)}
	f.values[label] = cmp.Or(f.values[label], this)

	return f.values[label]
}

// checkSpelling refuses a second spelling of a value, unless both are stored.
func (f fleet) checkSpelling(key string, this spelt) error {
	first := f.firstSpelling(key, this)
	if first.value == this.value || first.stored && this.stored {
		return nil
	}

	return fmt.Errorf("%s has %s=%s, and a hold on one spelling would miss the other; spell them alike", first.deviceID, key, first.value)
}
