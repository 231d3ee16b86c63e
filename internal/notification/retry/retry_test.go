package retry_test

import (
	"math"
	"testing"
	"time"
	"unicode"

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
	} {
		assert.Equal(t, test.final, test.refusal.IsFinal(), name)
	}
}

func TestRefusedMailsGoBetweenTheLastFreshOnes(t *testing.T) {
	// A capital is due.
	for _, test := range []struct{ fresh, refused, deferred, order string }{
		{"123", "", "xY", "123Y"},
		{"", "aBcD", "", "BD"},
		{"123", "ab", "", "12ab3"},
		{"123", "abcdefghijk", "", "1abcdefghi2jk3"},
		{"1", "abcdefghijK", "X", "abcdefghi1XK"},
	} {
		queue := retry.Queue[rune]{Fresh: []rune(test.fresh), Refused: []rune(test.refused), Deferred: []rune(test.deferred)}
		assert.Equal(t, test.order, string(queue.Order(unicode.IsUpper)))
	}
}
