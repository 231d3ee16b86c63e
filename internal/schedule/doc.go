// Package schedule says when a schedule fires, and what is due, missed or too late. It never reads
// the clock, so a preview and the dispatcher always agree. The cron code is our own because no Go
// library gets all of testdata/cron.jsonl right.
//
// Every occurrence is a whole second, is returned in UTC, and lies in the years 1 to 9999 and in
// the schedule's validity window, whose ends are both included.
//
// # Cron
//
// An expression has five fields (minute, hour, day of month, month, day of week), or six with the
// second first, or is a shorthand such as @daily. A field is a list of *, N and N-M, each with an
// optional /step; N/step runs to the end of the field. A range may wrap, as 22-2 does. Months
// and weekdays have three-letter names, and Sunday is both 0 and 7. The day fields also take:
//
//	?     the same as *
//	L     the last day of the month; L-3 is three days before it
//	LW    the last Monday to Friday of the month
//	15W   the Monday to Friday nearest the 15th, never in another month
//	5L    the last Friday of the month (day of week)
//	5#2   the second Friday of the month (day of week)
//
// As in Vixie cron, a day fires if either day field matches it, unless one of them starts with *:
// then both must.
//
// If the hour or the minute field starts with *, the schedule follows the real clock: it fires
// whenever the clock shows a matching time, so twice for a repeated time and never for a skipped
// one. Any other schedule names fixed times. A fixed time that repeats fires on the first pass
// only, and all those in a gap make one occurrence, at the first instant after the gap.
//
// # Interval
//
// Occurrence n is the anchor plus n periods, from n = 0. A day is always 24 hours, and the zone
// plays no part.
//
// # Once
//
// The expression is an RFC 3339 instant, rounded up to a whole second, or a local time, which is
// placed in its zone as a fixed cron time is.
//
// # Sun
//
// The expression is sunrise or sunset, with an optional offset and then, optionally, cron's three
// day fields. Those apply to the local date of the event itself, and not of the occurrence. A day
// on which the sun stays up or down has none.
//
// # RRule
//
// The expression is an RFC 5545 recurrence rule. It yields wall times, which are placed in the zone
// as cron's are. The code is our own because the libraries walk from a rule's start, which costs
// more with every day that the rule has run.
package schedule
