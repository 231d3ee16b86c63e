package notification

import (
	"context"
	"errors"
)

const (
	tickTopic   = "notification/tick"
	noticeTopic = "notification/notices"

	prepareDuty  = "prepare"
	deliverDuty  = "deliver"
	announceDuty = "announce"
)

// Duty is one part of a tick. The parts may run at the same time, so a slow one delays no other.
type Duty struct {
	Name string
	// Topic is notified when the duty should not wait for the next tick.
	Topic string
	Run   func(context.Context) error
}

// Duties returns the parts of a tick, in the order in which a day passes through them.
func (s *Service) Duties() []Duty {
	duties := []Duty{
		{prepareDuty, tickTopic, s.prepare},
		{"auto-approve", tickTopic, s.autoApprove},
		{"remind", tickTopic, s.remind},
		{deliverDuty, tickTopic, s.deliver},
		{"cancel", tickTopic, s.cancelPast},
		{"forget", tickTopic, s.purgeRecipients},
		{announceDuty, noticeTopic, s.sendNotices},
	}

	for i, duty := range duties {
		duties[i].Run = func(ctx context.Context) error {
			err := duty.Run(ctx)
			if ctx.Err() != nil {
				return err
			}

			return errors.Join(err, s.recordDutyResult(ctx, duty.Name, err))
		}
	}

	return duties
}
