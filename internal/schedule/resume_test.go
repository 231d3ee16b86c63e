package schedule_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/dakik-dev/dakik/internal/schedule"
)

func TestResumeInAnotherZone(t *testing.T) {
	const (
		east, west       = "Europe/Istanbul", "America/Sao_Paulo" // 3 hours either side of UTC, from which each is moved.
		yesterday, today = "2027-02-28T06:00:00Z", "2027-03-01T06:00:00Z"
		tomorrow         = "2027-03-02T06:00:00Z"
	)

	for name, test := range map[string]struct {
		kind                              schedule.Kind
		expr, zone, last, next, now, want string
	}{
		"not twice in a day":    {schedule.Cron, "0 6 * * *", west, today, tomorrow, "07:00", "2027-03-02T09:00:00Z"},
		"due counts as fired":   {schedule.Cron, "0 6 * * *", west, "", today, "07:00", "2027-03-02T09:00:00Z"},
		"later today":           {schedule.Cron, "0 6 * * *", west, yesterday, today, "05:00", "2027-03-01T09:00:00Z"},
		"earlier today":         {schedule.Cron, "0 6 * * *", east, yesterday, today, "02:00", "2027-03-01T03:00:00Z"},
		"not jumped over":       {schedule.Cron, "0 6 * * *", east, yesterday, today, "05:00", today},
		"being set up":          {schedule.Cron, "0 6 * * *", east, "", today, "05:00", "2027-03-02T03:00:00Z"},
		"set up, yet to fire":   {schedule.Cron, "0 6 * * *", west, "", tomorrow, "07:00", "2027-03-01T09:00:00Z"},
		"between two":           {schedule.Cron, "0 6,9 * * *", west, today, "2027-03-01T09:00:00Z", "07:00", "2027-03-01T12:00:00Z"},
		"the real clock":        {schedule.Cron, "0 * * * *", west, today, "2027-03-01T07:00:00Z", "06:30", "2027-03-01T07:00:00Z"},
		"a rule":                {schedule.RRule, "FREQ=DAILY;BYHOUR=6", west, today, tomorrow, "07:00", "2027-03-02T09:00:00Z"},
		"once, over":            {schedule.Once, "2027-03-01 06:00", west, today, "", "07:00", ""},
		"once, not jumped over": {schedule.Once, "2027-03-01 06:00", east, "", today, "05:00", today},
	} {
		optional := func(text string) *time.Time {
			if text == "" {
				return nil
			}

			return new(at(text))
		}

		old := schedule.Spec{Kind: test.kind, Expr: test.expr, Anchor: at("2027-02-01T12:00:00Z")}
		moved, now := old, at("2027-03-01T"+test.now+":00Z")
		moved.Zone = test.zone

		next := moved.Resume(old, optional(test.next), optional(test.last), now)
		require.Equal(t, optional(test.want), next, name)
		require.Equal(t, next, moved.Resume(moved, next, optional(test.last), now), "%s, and then changed in another way", name)
	}
}
