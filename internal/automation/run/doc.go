// Package run holds the rules for runs. It is pure: it has no database, and is told the time.
//
// Each rule of the automation reference is in one file:
//
//  1. One run per key: key.go
//  2. One command per device at a time: in_flight.go
//  3. Order: order.go
//  4. Retry: retry.go
//  5. A late success counts: late_result.go
//  6. An older command never undoes a newer one: supersede.go
//  7. Stale commands expire: expiry.go
//  8. Backlog is bounded: backlog.go
//
// What a hold covers is in hold.go, what it sends in hold_command.go, in what order in stop_order.go, and when once
// more in late_start.go. The other ways to stop a run are in stop.go. activity.go says what is on, and wake.go when the
// leader must next look at a run. gate.go keeps a run queued while no broker can publish it, window.go until its
// job's window opens, and limit.go until it has a place. delay.go and valves.go keep a pump and its valves together through those
// waits, and adjustment.go scales a duration.
//
// A pass of the leader applies the rules to a device in this order:
//
//  1. [Device.Reach] brings it under a new hold, which stops its runs and adds its own commands.
//  2. [Device.EndOverdue] times out the attempt in flight (rule 4), and expires waiting runs (7).
//  3. [Device.CreateRuns] creates the runs of a due job (1, 8), and ends those that are on hold or have expired (7).
//  4. [Run.Displace] ends the older runs that the job's backlog has no room for (8).
//  5. [Device.ExpireStartsBefore] ends the starts whose stop has fallen due (7).
//  6. [Device.StopExpiredStarts] repeats a hold's command after a start that may have overtaken it.
//  7. [Device.Pace] has valves wait for their pump in an emergency stop.
//  8. [Device.JoinLines] has its limited starts wait for a place. A pass over the lines then sends some with [Turns.Take].
//  9. [Device.Next] chooses the best run (3), if the device is free (2), and [Device.Send] sends it if the [Gate] admits it.
//  10. [Device.Supersede] ends the waiting runs that would undo it (6).
//  11. [Device.SetWakeAts] notes when each open run needs the next pass.
//
// Results come between passes, through [Device.TakeResult] (4, 5).
//
// A device's queue is never read whole, so package store repeats parts of rules 3, 6, 7 and 8, and of holds, in SQL.
// Its tests hold the two together.
package run
