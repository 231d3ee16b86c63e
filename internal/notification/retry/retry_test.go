package retry_test

import (
	"math"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/dakik-dev/dakik/internal/notification/retry"
)

func TestTheWaitDoublesUpToHalfAnHour(t *testing.T) {
	last := time.Date(2027, time.March, 1, 10, 0, 0, 0, time.UTC)

	for attempts, minutes := range map[int32]time.Duration{1: 0, 2: 2, 3: 4, 4: 8, 5: 16, 6: 30, math.MaxInt32: 30} {
		assert.Equal(t, minutes*time.Minute, retry.At(last, attempts, time.Minute).Sub(last), attempts)
	}
}

func TestWhichRefusalsAreFinal(t *testing.T) {
	for name, test := range map[string]struct {
		refusal retry.Refusal
		final   bool
	}{
		"the next mail is accepted":             {retry.Refusal{AcceptedAfter: true}, true},
		"a lone dead mailbox":                   {retry.Refusal{NamesMailbox: true, Alike: 1}, true},
		"dead mailboxes at the end of the list": {retry.Refusal{NamesMailbox: true, AcceptedBefore: true, Alike: 40}, true},
		"everybody's mailbox is dead":           {retry.Refusal{NamesMailbox: true, Alike: 2}, false},
		"a lone unclear refusal":                {retry.Refusal{Alike: 1}, false},
		"the last two of the list":              {retry.Refusal{AcceptedBefore: true, Alike: 2}, true},
		"everybody from some point on":          {retry.Refusal{AcceptedBefore: true, Alike: 3}, false},
		"a few, while a later day goes":         {retry.Refusal{AcceptedOnLaterDay: true, Alike: 3}, true},
		"a backlog, while a later day goes":     {retry.Refusal{AcceptedOnLaterDay: true, Alike: 10}, false},
	} {
		assert.Equal(t, test.final, test.refusal.IsFinal(), name)
	}
}
