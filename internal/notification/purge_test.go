package notification_test

import (
	"encoding/hex"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/proto"

	notificationv1 "github.com/dakik-dev/dakik/gen/dakik/notification/v1"
	"github.com/dakik-dev/dakik/internal/mail/smtp/smtptest"
	"github.com/dakik-dev/dakik/internal/postgres/postgrestest"
)

// tablesContaining searches every row of every table, in text and in bytes.
func (f *fixture) tablesContaining(words ...string) []string {
	f.t.Helper()

	for _, word := range words {
		words = append(words, hex.EncodeToString([]byte(word)))
	}

	rows, err := postgrestest.Connect(f.t, f.DatabaseURL).Query(f.t.Context(), `
		SELECT tablename::text FROM pg_tables WHERE schemaname = 'public'
		AND query_to_xml(format('SELECT row::text FROM %I row', tablename), true, false, '')::text ~ $1`, strings.Join(words, "|"))
	require.NoError(f.t, err)

	tables, err := pgx.CollectRows(rows, pgx.RowTo[string])
	require.NoError(f.t, err)

	return tables
}

func TestAt62DaysNothingNamesADaysPeople(t *testing.T) {
	f := newFixture(t)
	f.set(`"failure_alert_threshold": 1`)
	f.setStaff(append(numberedPeople(5), staffItem{"name": "Çalışan 6", "email": "kisi6 at kurum"})...)

	_, err := f.Notification.AddToBlocklist(t.Context(),
		&notificationv1.AddToBlocklistRequest{Email: address(5), Note: "Çalışan 5 asked", RequestId: "once"})
	require.NoError(t, err)

	f.approveToday()

	_, err = f.tryExclude(4)
	require.NoError(t, err)

	_, err = f.Notification.SendTestMail(t.Context(), &notificationv1.SendTestMailRequest{Email: address(1)})
	require.NoError(t, err)

	f.smtp.OnRecipient(replyFor(address(2), smtptest.Reply(450, "4.2.0", "<"+address(2)+"> is busy")))
	f.smtp.OnBody(replyFor(address(3), smtptest.Reply(552, "5.2.2", "<"+address(3)+"> is full")))
	require.Error(t, f.tryTick())
	require.NoError(t, f.tryResend(3, "once"))
	require.Error(t, f.tryTick())
	require.Contains(t, f.recipients(today)[1].GetReply(), address(2))

	_, err = f.Notification.RemoveFromBlocklist(t.Context(), &notificationv1.RemoveFromBlocklistRequest{Email: address(5)})
	require.NoError(t, err)
	require.ElementsMatch(t, []string{"notification_recipients", "requests"}, f.tablesContaining("kisi", "Çalışan"))

	f.set(`"enabled": false`)
	f.tick(61*day + 14*time.Hour - time.Second)
	require.Len(t, f.recipients(today), 6)

	before := f.run(today)

	f.tick(time.Second)
	require.Empty(t, f.recipients(today))
	require.Empty(t, f.tablesContaining("kisi", "Çalışan"))
	require.NotRegexp(t, "kisi|Çalışan", f.log.String()+f.Metrics())

	for _, arrived := range f.inbox(approverEmail) {
		require.NotRegexp(t, "kisi|Çalışan", arrived.Text)
	}

	f.set(`"enabled": true`)
	f.tick(time.Minute)

	after := f.run(today)
	require.NotNil(t, after.GetPurgedAt())

	require.Equal(t, "UNFINISHED", f.stage(today))

	after.PurgedAt, after.Stage, after.Passed = nil, before.GetStage(), before.GetPassed()
	require.Equal(t, approved, after.GetStatus(), "a half-done day does not become sent by losing its people")
	require.True(t, proto.Equal(before, after), "%v\n%v", before, after)
}

func TestThePurgeCatchesUpAfterAnOutage(t *testing.T) {
	f := newFixture(t)
	f.set(`"retention_days": 7`)
	f.tick(time.Minute)
	f.tick(day)
	f.tick(day)
	f.Clock.Advance(6 * day)

	for _, duty := range f.Replica.Notification.Duties() {
		if duty.Name == "forget" {
			require.NoError(t, duty.Run(t.Context()))
		}
	}

	for date, kept := range map[string]int{today: 0, "2027-03-02": 0, "2027-03-03": 3} {
		require.Len(t, f.recipients(date), kept, date)
		require.Equal(t, cancelled, f.run(date).GetStatus())
		require.EqualValues(t, 3, f.run(date).GetCounts().GetTotal())
	}
}
