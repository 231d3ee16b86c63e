package broker

import (
	"cmp"
	"sync"
	"time"

	"github.com/dakik-dev/dakik/internal/automation/run"
)

// maxSilence is how long a broker may acknowledge nothing of a batch before it is given no more commands.
const maxSilence = 2 * time.Second

// outlet tells the dispatcher how a relay fares, so that no attempt begins which would only time out in the log. It is in memory,
// since the leader does both. Its zero value takes nothing.
type outlet struct {
	mutex sync.Mutex
	// open says which lines it takes. A broker that refuses an event of the backlog still takes urgent commands.
	open  [run.Lines]bool
	limit int
	speed speed
	// sending is the batch on its way, if there is one.
	sending *Batch
	// position is the broker's. urgentRead is that of the urgent reader, and urgentLeft how many that has found and are yet to go.
	position, urgentRead, urgentLeft int64
}

// outlets says how the brokers stand, given the end of the log.
func (s *Service) outlets(head int64) (all run.Outlets) {
	for _, o := range s.outletOf {
		o.addTo(&all, head)
	}

	return all
}

func (o *outlet) addTo(all *run.Outlets, head int64) {
	o.mutex.Lock()
	open, rate, sending := o.open, o.speed.rate(time.Now()), o.sending
	// An event that has not been read yet may be urgent.
	ahead := [run.Lines]int64{run.UrgentLine: o.urgentLeft + max(0, head-o.urgentRead), run.OrdinaryLine: max(0, head-o.position)}

	if o.limit > 0 {
		rate = min(rate, float64(o.limit))
	}

	o.mutex.Unlock()

	if sending != nil && sending.stalledFor() > maxSilence {
		return
	}

	for line := range run.Lines {
		if open[line] {
			all[line] = append(all[line], run.Outlet{Rate: rate, Ahead: ahead[line]})
		}
	}
}

func (o *outlet) change(change func()) {
	o.mutex.Lock()
	defer o.mutex.Unlock()

	change()
}

// begin is for a relay that starts at that position.
func (o *outlet) begin(position int64) {
	o.change(func() { o.position, o.urgentRead, o.urgentLeft = position, position, 0 })
}

// connected opens the urgent line at once, unless urgent commands are stuck, since the backlog's batch may take long.
func (o *outlet) connected(pace Pace, urgentStuck bool) {
	o.change(func() {
		// A broker that was slow is no faster for a new connection.
		o.speed.usual = min(pace.Expected, cmp.Or(o.speed.usual, pace.Expected))
		o.limit, o.open[run.UrgentLine] = pace.Limit, !urgentStuck
	})
}

func (o *outlet) setOpen(urgent, ordinary bool) {
	o.change(func() { o.open[run.UrgentLine], o.open[run.OrdinaryLine] = urgent, ordinary })
}

func (o *outlet) advanced(position int64) {
	o.change(func() { o.position = position })
}

// foundUrgent is for so many urgent commands, which are all that the log has up to that position.
func (o *outlet) foundUrgent(count int, through int64) {
	o.change(func() { o.urgentLeft, o.urgentRead = o.urgentLeft+int64(count), through })
}

func (o *outlet) finishedUrgent(count int) {
	o.change(func() { o.urgentLeft, o.open[run.UrgentLine] = o.urgentLeft-int64(count), true })
}

// measure watches a batch until the function that it returns is called.
func (o *outlet) measure(batch *Batch) (done func()) {
	began, before := time.Now(), len(batch.at(confirmed))

	o.change(func() { o.sending = batch })

	return func() {
		took, count := time.Since(began), len(batch.at(confirmed))-before

		o.change(func() {
			o.sending = nil
			o.speed.record(count, took, time.Now())
		})
	}
}

// allowance is how many messages of the backlog follow so many urgent ones. Under a limit that is no more than they were, or
// a tenth of a second's worth, so that the next stop does not wait long.
func (o *outlet) allowance(urgentCount int) int {
	o.mutex.Lock()
	defer o.mutex.Unlock()

	if o.limit == 0 {
		return backlogAllowance
	}

	return min(backlogAllowance, max(urgentCount, o.limit/10))
}
