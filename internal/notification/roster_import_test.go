package notification_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"connectrpc.com/connect/v2"
	"github.com/stretchr/testify/require"

	"github.com/dakik-dev/dakik/client"
	apiv1 "github.com/dakik-dev/dakik/gen/dakik/api/v1"
	notificationv1 "github.com/dakik-dev/dakik/gen/dakik/notification/v1"
	"github.com/dakik-dev/dakik/internal/list"
	"github.com/dakik-dev/dakik/internal/mail/smtp/smtptest"
	"github.com/dakik-dev/dakik/internal/postgres/postgrestest"
)

// bornToday is a roster of the people with the addresses 1 to count.
func bornToday(count int) string {
	text := []byte(rosterHeader)
	for n := 1; n <= count; n++ {
		text = fmt.Appendf(text, "Çalışan %d,%s,01.03.1980\n", n, address(n))
	}

	return string(text)
}

func TestOnlyTheActiveOfTheSampleAreOnTheRoster(t *testing.T) {
	f := newRosterFixture(t)
	request := &notificationv1.ImportRosterRequest{Upload: &apiv1.Upload{Content: []byte(sample(t, "roster-status.csv"))}}

	_, err := f.Notification.ImportRoster(t.Context(), request)
	requireError(t, err, connect.CodeInvalidArgument, "INVALID_TABLE", `the status "Ücretsiz izin" does not say`)

	request.ActiveStatuses = []string{client.TableReport(err).GetFaults()[0].GetArguments()["value"]}
	request.Filters = []*notificationv1.RosterFilter{{Column: "Kadro", Values: []string{"Stajyer"}, Drop: true}}

	response, err := f.Notification.ImportRoster(t.Context(), request)
	require.NoError(t, err)
	require.Equal(t, []string{"Ayşe Işık|ayse.isik@example.org|||3.4", "Gül Öztürk|gul.ozturk@example.org|||29.2"}, f.roster(""))
	require.EqualValues(t, 2, response.GetInactiveCount())
	require.EqualValues(t, 1, response.GetFilteredCount())
	require.Len(t, response.GetStatuses(), 4)
}

func TestAnInstantWaitsForTheZone(t *testing.T) {
	const text = rosterHeader + "Ada,ada@kurum.example,1985-04-02T21:00:00.000Z"

	f := newRosterFixture(t)

	_, err := f.tryRoster(text, false)
	requireError(t, err, connect.CodeInvalidArgument, "INVALID_TABLE", "set the daily mail's time zone first")

	f.set(`"timezone": "Europe/Istanbul"`)
	f.importRoster(text)
	require.Equal(t, []string{"Ada|ada@kurum.example|||3.4"}, f.roster(""))
}

func TestAShortFileReplacesALongRosterOnlyWhenConfirmed(t *testing.T) {
	f := newRosterFixture(t)
	require.EqualValues(t, 3998, f.importRoster(bornToday(3998)).GetChanges().GetAddedCount())

	checked, err := f.tryRoster(bornToday(2), true)
	require.NoError(t, err)
	require.True(t, checked.GetChanges().GetNeedsConfirmation())
	require.Equal(t, address(3), checked.GetChanges().GetRemoved()[0].GetEmail())

	_, err = f.tryRoster(bornToday(2), false)
	requireError(t, err, connect.CodeFailedPrecondition, "REMOVALS_NOT_CONFIRMED", "3996 of the roster's 3998 people")
	require.Len(t, f.roster(address(3998)), 1)

	_, err = f.Notification.ImportRoster(t.Context(),
		&notificationv1.ImportRosterRequest{Upload: &apiv1.Upload{Content: []byte(bornToday(2))}, ConfirmRemovals: true})
	require.NoError(t, err)
	require.Len(t, f.roster(""), 2)
	require.NotContains(t, fmt.Sprint(f.auditJSON("ImportRoster")), "kurum.example")
}

func TestAnImportExcludesTheLeaversOfAPreparedDay(t *testing.T) {
	const leapling = "Artık,kisi4@kurum.example,29.02.1980\n"

	f := newRosterFixture(t)
	f.importRoster(bornToday(3) + leapling)
	f.set(`"leap_day": "LEAP_DAY_MARCH_1"`)
	f.enable().approveToday()

	next := bornToday(1) + leapling + "Çalışan 3,kisi3@kurum.example,02.03.1980"

	checked, err := f.tryRoster(next, true)
	require.NoError(t, err)
	require.EqualValues(t, 2, checked.GetExcludedCount())
	require.Equal(t, "PENDING PENDING PENDING PENDING", f.states())

	require.EqualValues(t, 2, f.importRoster(next).GetExcludedCount())
	require.Equal(t, "PENDING EXCLUDED:REMOVED EXCLUDED:REMOVED PENDING", f.states())

	f.tick(0)
	require.Equal(t, []string{address(1), address(4)}, f.greetedAddresses())
	require.Zero(t, f.importRoster(bornToday(1)).GetExcludedCount())
}

func TestWhoeverLeavesDuringAFailedAttemptIsNotTriedAgain(t *testing.T) {
	f := newRosterFixture(t)
	f.importRoster(bornToday(2))
	f.enable().approveToday()

	f.smtp.OnBody(func(to string) error {
		if to != address(2) {
			return nil
		}

		if _, err := f.tryRoster(bornToday(1), false); err != nil {
			return err
		}

		return smtptest.Reply(451, "4.3.0", "try again later")
	})
	f.tick(0)

	f.smtp.OnBody(nil)
	f.tick(time.Minute)
	require.Equal(t, "SENT EXCLUDED:REMOVED", f.states())
	require.Equal(t, []string{address(1)}, f.greetedAddresses())
}

func TestARosterExcludesNobodyWhomTheStaffServiceListed(t *testing.T) {
	f := newFixture(t)
	f.tick(time.Minute)

	require.Zero(t, f.importRoster(bornToday(1)).GetExcludedCount())
	require.Equal(t, "PENDING PENDING PENDING", f.states())
}

func TestAnImportDoesNotBringBackAnErasedPerson(t *testing.T) {
	f := newRosterFixture(t)
	f.importRoster(bornToday(2))

	_, err := f.Notification.ErasePerson(t.Context(), &notificationv1.ErasePersonRequest{Email: address(2)})
	require.NoError(t, err)

	response := f.importRoster(bornToday(2))
	require.Equal(t, []string{"ERASED_PERSON email [3]"}, formatFaults(response.GetReport().GetWarnings()))
	require.Zero(t, response.GetChanges().GetAddedCount())
	require.Equal(t, []string{"Çalışan 1|kisi1@kurum.example|||1.3"}, f.roster(""))
}

func TestATickDoesNotWaitForAnUploadOfTheRoster(t *testing.T) {
	f := newRosterFixture(t)
	f.importRoster(bornToday(2))
	f.enable().approveToday()

	_, err := postgrestest.Connect(t, f.DatabaseURL).Exec(t.Context(),
		"BEGIN; SELECT pg_advisory_xact_lock(hashtextextended('notification/roster', 0)); DELETE FROM notification_roster_entries")
	require.NoError(t, err)

	f.tick(0)
	require.Equal(t, "SENT SENT", f.states())
}

func TestAnImportNamesWhomAPreparedDayGetsWrong(t *testing.T) {
	conflicts := func(response *notificationv1.ImportRosterResponse) []string {
		return list.Map(response.GetConflicts(), func(one *notificationv1.PreparedDayConflict) string {
			return fmt.Sprint(one.GetDate(), " ", one.GetKind(), " ", one.GetName())
		})
	}

	f := newRosterFixture(t)
	f.importRoster(bornToday(2))
	f.enable().approveToday()

	next := rosterHeader + "Yeni Ad,kisi1@kurum.example,01.03.1980\nYeni Adres,kisi9@kurum.example,01.03.1980"
	expected := []string{
		"2027-03-01 CONFLICT_KIND_REMOVED Çalışan 2", "2027-03-01 CONFLICT_KIND_NOT_LISTED Yeni Adres", "2027-03-01 CONFLICT_KIND_RENAMED Yeni Ad",
	}

	checked, err := f.tryRoster(next, true)
	require.NoError(t, err)
	require.Equal(t, expected, conflicts(checked))
	require.Equal(t, expected, conflicts(f.importRoster(next)))
	require.Equal(t, []string{"2027-03-01 CONFLICT_KIND_RETURNED Çalışan 2"}, conflicts(f.importRoster(bornToday(2))))
}

func TestARosterFromLongBeforeADayExcludesNobody(t *testing.T) {
	f := newRosterFixture(t)
	f.importRoster(bornToday(2))
	f.enable().approveToday()

	// As if a staff service had listed the second person.
	require.NoError(t, f.exec(`DELETE FROM notification_roster_entries WHERE email = 'kisi2@kurum.example'`))
	require.NoError(t, f.exec(`UPDATE notification_roster SET uploaded_at = uploaded_at - interval '61 minutes'`))

	f.tick(0)
	require.Equal(t, "SENT SENT", f.states())
}

func TestTheRosterIsListedByDate(t *testing.T) {
	f := newRosterFixture(t)
	f.importRoster(bornToday(1) + "Artık,kisi4@kurum.example,29.02.1980")
	f.set(`"leap_day": "LEAP_DAY_MARCH_1"`)

	for date, count := range map[string]int{"2027-02-28": 0, "2027-03-01": 2, "2028-02-29": 1, "2028-03-01": 1} {
		response, err := f.Notification.ListRosterEntries(t.Context(), &notificationv1.ListRosterEntriesRequest{Date: date})
		require.NoError(t, err)
		require.Len(t, response.GetEntries(), count, date)
	}

	_, err := f.Notification.ListRosterEntries(t.Context(), &notificationv1.ListRosterEntriesRequest{Date: "2027-02-29"})
	require.ErrorContains(t, err, "is not a date")
}

func TestABlockFollowsItsPersonToANewAddress(t *testing.T) {
	f := newRosterFixture(t)
	f.importRoster(bornToday(3))
	f.block(address(1))
	f.block(address(3))
	require.NoError(t, f.exec(`UPDATE notification_blocklist SET opted_out = true`))

	// The third has gone, and has a namesake with another date.
	moved := strings.ReplaceAll(bornToday(2), "kisi", "yeni") + "Çalışan 3,yeni3@kurum.example,02.03.1980"

	checked, err := f.tryRoster(moved, true)
	require.NoError(t, err)
	require.EqualValues(t, 1, checked.GetBlocks().GetMovedCount())
	require.Equal(t, address(3), checked.GetBlocks().GetUnmatched()[0].GetEmail())
	require.Equal(t, "yeni1@kurum.example", f.importRoster(moved).GetBlocks().GetMoved()[0].GetEmail())

	blocked, err := f.Notification.ListBlocklist(t.Context(), &notificationv1.ListBlocklistRequest{Search: "yeni"})
	require.NoError(t, err)
	require.Len(t, blocked.GetEntries(), 1)
	require.True(t, blocked.GetEntries()[0].GetOptedOut())

	f.enable().approveToday()
	f.tick(0)
	require.Equal(t, []string{"yeni2@kurum.example"}, f.greetedAddresses())
}

func TestBlockingSaysWhenTheRosterLacksTheAddress(t *testing.T) {
	f := newRosterFixture(t)
	lacks := func(email string) bool {
		response, err := f.Notification.AddToBlocklist(t.Context(), &notificationv1.AddToBlocklistRequest{Email: email})
		require.NoError(t, err)

		return response.GetNotOnRoster()
	}

	require.False(t, lacks(address(8)), "there is no roster yet")
	f.importRoster(bornToday(1))
	require.False(t, lacks("KISI1@kurum.example"))
	require.True(t, lacks(address(9)))
}

// newRejectedFixture has mailed a roster of two today, and the mail server has rejected the second.
func newRejectedFixture(t *testing.T) *fixture {
	t.Helper()

	f := newRosterFixture(t)
	f.importRoster(bornToday(2))
	f.enable().approveToday()
	f.smtp.OnRecipient(replyFor(address(2), smtptest.Reply(550, "5.1.1", "no such user")))
	f.tick(0)

	return f
}

func TestAnAddressThatHasLeftTheRosterIsNotResent(t *testing.T) {
	f := newRejectedFixture(t)
	f.importRoster(bornToday(1))

	_, err := f.Notification.ResendRecipient(t.Context(), &notificationv1.ResendRecipientRequest{Id: f.recipients(today)[1].GetId()})
	require.Equal(t, "NOT_ON_ROSTER[]", causeOf(err))
	require.Equal(t, "SENT REJECTED", f.states())
}
