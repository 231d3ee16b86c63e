// Package store is the daily mail's hand-written SQL and the names of its locks. It has the statements that Ent
// cannot write, and those that run once for each person; the plain queries are Ent's, where they are used.
//
// A bulk write takes a typed slice for each column. postgres.Array does not fit, since it sends a column of empty
// strings as NULL.
package store

// The advisory locks, which come after that of a request's id, and are taken in this order. An erasure takes them all.
// An approver's row is locked before their links and sign-ins.
const (
	// RosterLock is taken to change the roster, and shared to read a day's people from it. It is not DecisionLock, so
	// that a large upload cannot delay the kill switch.
	RosterLock = "notification/roster"
	// BlocklistLock is taken to change the blocklist, and is separate for the same reason.
	BlocklistLock = "notification/blocklist"
	// PreparationLock is kept for as long as the approval mail takes, so it is only tried and never waited for.
	PreparationLock = "notification/prepare"
	// DecisionLock is taken, briefly, to change the settings or the approvers, or to decide on a day or its people.
	// It comes before the rows of several people, so that two transactions cannot lock those in different orders.
	DecisionLock = "notification"
)

// batchSize rows go in one statement. No heartbeat is sent while its arguments are encoded, so that must be brief.
const batchSize = 5000
