package notification_test

import (
	"testing"
	"time"

	"connectrpc.com/connect/v2"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/types/known/fieldmaskpb"

	notificationv1 "github.com/dakik-dev/dakik/gen/dakik/notification/v1"
)

func (f *fixture) update(request *notificationv1.UpdateSettingsRequest) *notificationv1.UpdateSettingsResponse {
	f.t.Helper()

	response, err := f.Notification.UpdateSettings(f.t.Context(), request)
	require.NoError(f.t, err)

	return response
}

func TestTheKillSwitchIsNeverRefusedForItsEtag(t *testing.T) {
	f := newFixture(t)

	for _, request := range []*notificationv1.UpdateSettingsRequest{
		{Settings: &notificationv1.Settings{Enabled: new(false), Etag: "1"}},
		{Etag: "1", UpdateMask: &fieldmaskpb.FieldMask{Paths: []string{"enabled"}}},
	} {
		f.set(`"enabled": true`)
		require.False(t, f.update(request).GetSettings().GetEnabled())
	}

	for _, fields := range []string{`"enabled": true`, `"enabled": false, "retention_days": 3`} {
		_, err := f.trySet(`"etag": "1", ` + fields)
		requireError(t, err, connect.CodeAborted, "STALE_ETAG", "read them again")
	}
}

func TestAChangeOfZoneSaysWhichDayItLoses(t *testing.T) {
	f := newFixture(t)
	f.tick(6 * time.Hour)

	change := &notificationv1.UpdateSettingsRequest{Settings: &notificationv1.Settings{Timezone: "Pacific/Kiritimati"}, ValidateOnly: true}
	require.Equal(t, []string{today}, f.update(change).GetLostDates())
	require.Equal(t, "WAITING", f.stage(today))

	change.Settings.Timezone = "Europe/Berlin"
	require.Empty(t, f.update(change).GetLostDates())
}

func TestAChangeSaysHowManyItMailsAtOnce(t *testing.T) {
	f := newFixture(t)
	f.tick(31 * time.Minute)
	require.NoError(t, f.tryApprove(today))

	for at, due := range map[string]int32{"09:30": 3, "09:31": 0} {
		change := &notificationv1.UpdateSettingsRequest{Settings: &notificationv1.Settings{NotificationTime: at}, ValidateOnly: true}
		require.Equal(t, due, f.update(change).GetDueCount())
	}
}

func TestSwitchingOnAfterDaysCanLeaveOutTheOldGreetings(t *testing.T) {
	f := newFixture(t)
	f.approveToday()
	f.set(`"enabled": false`)
	f.tick(3 * day)
	require.Equal(t, "PAUSED", f.stage(today))

	on := &notificationv1.Settings{Enabled: new(true)}
	require.EqualValues(t, 3, f.update(&notificationv1.UpdateSettingsRequest{Settings: on, ValidateOnly: true}).GetOverdueCount())
	require.Len(t, f.runs(), 1)

	f.update(&notificationv1.UpdateSettingsRequest{Settings: on, ExcludeOverdue: true})
	f.tick(0)
	require.Equal(t, "EXCLUDED:OVERDUE EXCLUDED:OVERDUE EXCLUDED:OVERDUE", f.states())
	require.Empty(t, f.greetedAddresses())
}
