package history

import (
	"fmt"
	"time"
)

// Violation is one place where a history breaks a guarantee.
type Violation struct {
	// Subject is a device, an execution, an address or a replica, as the timeline names it.
	Subject string
	At      time.Time
	Text    string
}

// Check is one guarantee.
type Check struct {
	Name string
	Find func(*History) []Violation
}

// Checks are all that a history must pass.
var Checks = []Check{
	{"occurrences", checkOccurrences},
	{"not-early", checkNotEarly},
	{"job-changes", checkJobChanges},
	{"one-in-flight", checkOneInFlight},
	{"held", checkHeld},
	{"all-off", checkAllOff},
	{"pumps-first", checkPumpsFirst},
	{"places", checkPlaces},
	{"writes-kept", checkWritesKept},
	{"writes-once", checkWritesOnce},
	{"leader", checkLeader},
	{"endings", checkEndings},
	{"told", checkTold},
	{"mail-once", checkMailOnce},
	{"mail-approved", checkMailApproved},
	{"finished", checkFinished},
	{"undo", checkUndo},
	{"one-per-key", checkOnePerKey},
	{"limit", checkLimit},
	{"children", checkChildren},
	{"join", checkJoin},
	{"children-undone", checkChildrenUndone},
	{"no-crash", checkNoCrash},
	{"one-clock", checkOneClock},
	{"starts-once", checkStartsOnce},
	{"written-off", checkWrittenOff},
	{"held-after-loss", checkHeldAfterLoss},
	{"no-false-alarm", checkNoFalseAlarm},
}

type violations []Violation

func (v *violations) add(subject string, at time.Time, format string, args ...any) {
	*v = append(*v, Violation{Subject: subject, At: at, Text: fmt.Sprintf(format, args...)})
}

// ProcessName is how a Fault names its Victim.
func ProcessName(number int) string { return fmt.Sprint("process ", number) }

func executionName(id int64) string { return fmt.Sprint("execution ", id) }

func (a Attempt) String() string { return fmt.Sprintf("run %d attempt %d", a.RunID, a.Number) }

func groupBy[Item any, Key comparable](items []Item, key func(Item) Key) map[Key][]Item {
	groups := map[Key][]Item{}
	for _, item := range items {
		groups[key(item)] = append(groups[key(item)], item)
	}

	return groups
}
