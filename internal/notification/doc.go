// Package notification sends the daily mail: once to each person, and only after approval.
//
// A day is prepared (prepare.go), approved or cancelled (approval.go), delivered (deliver.go) and at last purged of its
// people (purge.go). Each of these is a duty (duty.go): a single pass that reads what is due from the database, so a tick
// may come at any time and on any replica. The packages beneath have the parts:
//
//   - exclusion, calendar, volume, retry and stage: the rules for who gets no mail, which days are asked for, which is
//     unusually large, whose refusal it is, and where a day stands
//   - privacy and report: the keyed hashes and opt-out tokens, and a month's sums
//   - roster (with rosterfile) and staff: the two sources of a day's people, each of whom is a person.Person
//   - render: the text and the HTML of every mail
//   - store: the hand-written SQL, and the order of the locks
//
// Three invariants hold:
//
//   - A mail leaves only under a committed claim (claim.go). A claim whose outcome nobody records is never tried again,
//     except at a person's request. The approval mail, a test and a sign-in link have no claim.
//   - Triggers refuse a claim on a day that has not been approved, and a status that moves backwards.
//   - People are named only on the roster, on a day's own rows, and in the stored response to a resend, which is
//     deleted with those. Errors, logs, metrics and the audit trail get ids and counts.
package notification
