package automation_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestHowLateACommandMayBeSent(t *testing.T) {
	for name, test := range map[string]struct {
		job  string
		late time.Duration
		want string
	}{
		"a start, just in time":       {``, time.Hour - time.Second, "sent"},
		"a start, after an hour":      {``, time.Hour + time.Second, "EXPIRED"},
		"a restart, after an hour":    {restart, time.Hour + time.Second, "EXPIRED"},
		"a stop, whenever":            {stop, 23 * time.Hour, "sent"},
		"a start with no limit":       {`"max_lateness": "0s"`, 23 * time.Hour, "sent"},
		"a stop with its job's limit": {stop + `, "max_lateness": "10s"`, 11 * time.Second, "EXPIRED"},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			job := f.create(test.job)

			f.advance(time.Minute + test.late)
			f.requireStates(job, test.want)
		})
	}
}

func TestARunExpiresWhileItWaitsForTheDevice(t *testing.T) {
	f := newFixture(t)
	busy := f.occupy()
	job := f.create()

	f.none(time.Minute)
	f.none(time.Hour)
	f.requireStates(job, "EXPIRED")
	require.False(t, f.runs(job)[0].GetOutcomeUnknown())

	f.ack(busy)
	f.none(0)
}

func TestEveryWaitingManualRunExpiresOnItsOwn(t *testing.T) {
	f := newFixture(t)
	f.occupy()

	for range 3 {
		f.send(restart)
	}

	f.none(0)
	f.none(time.Hour + time.Second)
	f.requireStates(nil, "sent", "EXPIRED", "EXPIRED", "EXPIRED")
}

func TestNoRetryIsSentPastTheLimit(t *testing.T) {
	f := newFixture(t)
	job := f.create(`"max_lateness": "90s"`)

	f.one(time.Minute)
	f.none(time.Minute)
	f.none(30 * time.Second)

	f.requireStates(job, "EXPIRED")
	require.True(t, f.runs(job)[0].GetOutcomeUnknown())
}

func TestACommandExpiresWithItsLimitButKeepsTheDeviceUntilItsTimeout(t *testing.T) {
	f := newFixture(t)
	f.create(`"max_lateness": "10s"`)

	require.Equal(t, six.Add(10*time.Second), f.one(time.Minute).GetExpiresAt().AsTime())

	f.send(restart)
	f.none(59 * time.Second)
	f.one(time.Second)
}
