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

// tablesThatHold searches every row of every table, in text and in bytes.
func (o *office) tablesThatHold(words ...string) []string {
	o.t.Helper()

	for _, word := range words {
		words = append(words, hex.EncodeToString([]byte(word)))
	}

	rows, err := postgrestest.Connect(o.t, o.DatabaseURL).Query(o.t.Context(), `
		SELECT tablename::text FROM pg_tables WHERE schemaname = 'public'
		AND query_to_xml(format('SELECT row::text FROM %I row', tablename), true, false, '')::text ~ $1`, strings.Join(words, "|"))
	require.NoError(o.t, err)

	tables, err := pgx.CollectRows(rows, pgx.RowTo[string])
	require.NoError(o.t, err)

	return tables
}

func TestAt62DaysNothingNamesADaysPeople(t *testing.T) {
	o := newOffice(t)
	o.set(`"failure_alert_threshold": 1`)
	o.employ(append(numbered(5), person{"name": "Çalışan 6", "email": "kisi6 at kurum"})...)

	_, err := o.Notification.AddToBlocklist(t.Context(),
		&notificationv1.AddToBlocklistRequest{Email: address(5), Note: "Çalışan 5 asked", RequestId: "once"})
	require.NoError(t, err)

	o.approveToday()

	_, err = o.tryExclude(4)
	require.NoError(t, err)

	_, err = o.Notification.SendTestMail(t.Context(), &notificationv1.SendTestMailRequest{Email: address(1)})
	require.NoError(t, err)

	o.mailbox.OnRecipient(refuse(address(2), smtptest.Reply(450, "4.2.0", "<"+address(2)+"> is busy")))
	o.mailbox.OnBody(refuse(address(3), smtptest.Reply(552, "5.2.2", "<"+address(3)+"> is full")))
	require.Error(t, o.tryTick())
	require.NoError(t, o.tryResend(3, "once"))
	require.Error(t, o.tryTick())
	require.Contains(t, o.recipients(today)[1].GetReply(), address(2))

	_, err = o.Notification.RemoveFromBlocklist(t.Context(), &notificationv1.RemoveFromBlocklistRequest{Email: address(5)})
	require.NoError(t, err)
	require.ElementsMatch(t, []string{"notification_recipients", "requests"}, o.tablesThatHold("kisi", "Çalışan"))

	o.set(`"enabled": false`)
	o.tick(61*day + 14*time.Hour - time.Second)
	require.Len(t, o.recipients(today), 6)

	before := o.run(today)

	o.tick(time.Second)
	require.Empty(t, o.recipients(today))
	require.Empty(t, o.tablesThatHold("kisi", "Çalışan"))
	require.NotRegexp(t, "kisi|Çalışan", o.log.String()+o.Metrics())

	for _, arrived := range o.inbox(chief) {
		require.NotRegexp(t, "kisi|Çalışan", arrived.Text)
	}

	o.set(`"enabled": true`)
	o.tick(time.Minute)

	after := o.run(today)
	require.NotNil(t, after.GetPurgedAt())

	after.PurgedAt = nil
	require.Equal(t, approved, after.GetStatus(), "a half-done day does not become sent by losing its people")
	require.True(t, proto.Equal(before, after), "%v\n%v", before, after)
}

func TestMissedNightsAreMadeUp(t *testing.T) {
	o := newOffice(t)
	o.set(`"retention_days": 7`)
	o.tick(time.Minute)
	o.tick(day)
	o.tick(day)
	o.Clock.Advance(6 * day)

	for _, duty := range o.Replica.Notification.Duties() {
		if duty.Name == "forget" {
			require.NoError(t, duty.Run(t.Context()))
		}
	}

	for date, kept := range map[string]int{today: 0, "2027-03-02": 0, "2027-03-03": 3} {
		require.Len(t, o.recipients(date), kept, date)
		require.Equal(t, cancelled, o.run(date).GetStatus())
		require.EqualValues(t, 3, o.run(date).GetCounts().GetTotal())
	}
}
