package notification_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	notificationv1 "github.com/dakik-dev/dakik/gen/dakik/notification/v1"
)

// reasons gives each day's cancel reason, oldest first, and a dash for a day that has none.
func (f *fixture) reasons() (reasons string) {
	for _, run := range f.runs() {
		reasons = strings.NewReplacer("CANCEL_REASON_UNSPECIFIED", "-", "CANCEL_REASON_", "").Replace(run.GetCancelReason().String()) + " " + reasons
	}

	return strings.TrimSpace(reasons)
}

func TestEveryLostDayHasARecordAndIsMentionedOnce(t *testing.T) {
	f := newFixture(t)
	f.tick(time.Minute)

	f.failStaff()
	f.Clock.Advance(2 * day)
	require.Error(t, f.tryTick())
	require.Equal(t, "NOT_APPROVED NOT_RUNNING", f.reasons(), "today has not passed")

	f.setStaff()
	f.tick(15 * time.Hour)
	f.set(`"enabled": false`)
	f.tick(day)
	f.set(`"enabled": true`)
	f.tick(9 * time.Hour)

	require.Equal(t, "NOT_APPROVED NOT_RUNNING PREPARATION_FAILED SWITCHED_OFF -", f.reasons())
	require.Equal(t, "MISSED", f.stage("2027-03-02"))
	require.True(t, f.run("2027-03-02").GetNeverPrepared())
	require.Contains(t, strings.ReplaceAll(f.lastApproverMail().Text, "\r", ""), `No greetings went out on 4 days:
Monday 1 March 2027: nobody approved it (3 not mailed)
Tuesday 2 March 2027: Dakik was not running
Wednesday 3 March 2027: the list could not be prepared
Thursday 4 March 2027: the daily mail was switched off`)

	f.tick(day)
	require.NotContains(t, f.lastApproverMail().Text, "No greetings", "an empty day loses nothing")
}

func TestALongPauseLeavesAtMost62Records(t *testing.T) {
	f := newFixture(t)
	f.tick(400*day + time.Minute)

	days, err := f.Notification.ListRuns(t.Context(), &notificationv1.ListRunsRequest{PageSize: 1000})
	require.NoError(t, err)
	require.Len(t, days.GetRuns(), 63)
	require.Contains(t, f.lastApproverMail().Text, "62 days, of which these are the last")
}

func TestADayThatAZoneSkippedIsPreparedIfTheZoneIsPutBack(t *testing.T) {
	f := newFixture(t)
	f.set(`"timezone": "Pacific/Honolulu"`)
	f.set(`"timezone": "Europe/Istanbul"`)
	require.Equal(t, "ZONE_CHANGED", f.reasons())

	f.set(`"timezone": "Pacific/Honolulu"`)
	f.tick(0)
	require.Equal(t, "WAITING", f.stage("2027-02-28"))
}

func TestADayThatAZoneEndsBeforeItApprovesItselfSaysSo(t *testing.T) {
	f := newFixture(t)
	f.set(`"auto_approve": true, "notification_time": "17:00"`)
	f.tick(7 * time.Hour)
	f.set(`"timezone": "Pacific/Auckland"`)
	f.tick(0)

	require.Equal(t, "ZONE_CHANGED", f.reasons())
}
