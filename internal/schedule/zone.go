package schedule

import (
	"fmt"
	"regexp"
	"strings"
	"sync"
	"time"
	_ "time/tzdata" // Zones must load on a machine that has no zone files.
)

// zones maps a name to its *time.Location. Only names that loaded get in, so it stays small.
var zones sync.Map

// zoneName is the shape of an IANA name. time.LoadLocation opens any path under the machine's zone
// directory, such as "right/UTC" or "Europe//Rome", which another replica might not have.
var zoneName = regexp.MustCompile(`^[A-Z][\w+-]*(/[A-Z][\w+-]*)*$`)

// LoadZone returns the zone of an IANA name that every replica knows. The empty name is UTC.
func LoadZone(name string) (*time.Location, error) {
	if name == "" || name == "UTC" {
		return time.UTC, nil
	}

	if cached, found := zones.Load(name); found {
		return cached.(*time.Location), nil
	}

	// Some file systems ignore case, so the comparison does too.
	switch top, _, _ := strings.Cut(strings.ToLower(name), "/"); top {
	case "local", "localtime", "posixrules", "posix", "right", "factory":
		return nil, fmt.Errorf("%q depends on the machine; use an IANA name such as Europe/Istanbul", name)
	}

	if zoneName.MatchString(name) {
		if location, err := time.LoadLocation(name); err == nil {
			zones.Store(name, location)

			return location, nil
		}
	}

	return nil, fmt.Errorf("%q is not a known time zone; use an IANA name such as Europe/Istanbul", name)
}
