package schedule

import (
	"errors"
	"time"
)

// interval fires at its anchor and after every period from then on.
type interval struct {
	anchor, period int64
}

func parseInterval(expr string, anchor time.Time) (rule, error) {
	period, err := ParseDuration(expr)
	if err != nil {
		return nil, err
	}

	if period < time.Second {
		return nil, errors.New("an interval must be at least 1s")
	}

	return interval{anchor: anchor.Unix(), period: int64(period / time.Second)}, nil
}

func (i interval) first(from, through int64) (int64, bool) {
	instant := i.anchor + i.countBefore(from)*i.period

	return instant, instant <= through
}

func (i interval) count(from, through int64) int64 {
	if from > through {
		return 0
	}

	return i.countBefore(through+1) - i.countBefore(from)
}

func (i interval) countBefore(instant int64) int64 {
	if instant <= i.anchor {
		return 0
	}

	return (instant-1-i.anchor)/i.period + 1
}
