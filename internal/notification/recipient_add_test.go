package notification_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	notificationv1 "github.com/dakik-dev/dakik/gen/dakik/notification/v1"
	"github.com/dakik-dev/dakik/internal/audit"
	"github.com/dakik-dev/dakik/internal/list"
	"github.com/dakik-dev/dakik/internal/postgres/postgrestest"
)

func (f *fixture) tryAdd(date, email string) error {
	_, err := f.Notification.AddRecipient(f.t.Context(), &notificationv1.AddRecipientRequest{Date: date, Email: email})

	return err
}

func (f *fixture) missing(date string) []string {
	f.t.Helper()

	response, err := f.Notification.ListMissingPeople(f.t.Context(), &notificationv1.ListMissingPeopleRequest{Date: date})
	require.NoError(f.t, err)

	return list.Map(response.GetPeople(), func(who *notificationv1.MissingPerson) string {
		if old := who.GetEarlier(); old != nil {
			return fmt.Sprint(who.GetEntry().GetName(), ", like ", old.GetEmail(), " ", old.GetStatus())
		}

		return who.GetEntry().GetName()
	})
}

func TestSomebodyWhoseAddressIsCorrectedLateIsAddedAndGreetedOnce(t *testing.T) {
	f := newRosterFixture(t)
	f.importRoster(bornToday(1) + "Yanlış Adres,yanlis@kurum.example,01.03.1980")
	f.enable().approveToday()

	f.importRoster(bornToday(2))
	f.tick(0)
	require.Equal(t, []string{address(1)}, f.greetedAddresses(), "nobody is added without an approver")
	require.Equal(t, []string{"Çalışan 2"}, f.missing(today))

	require.NoError(t, f.tryAdd(today, " KISI2@kurum.example"))
	require.Equal(t, "ALREADY_ON_DAY[]", causeOf(f.tryAdd(today, address(2))))
	require.Empty(t, f.missing(today))

	f.tick(0)
	f.tick(time.Minute)
	require.Equal(t, []string{address(1), address(2)}, f.greetedAddresses())
	require.Equal(t, "Çalışan 2", f.recipients(today)[2].GetName())
	require.Equal(t, "SENT", f.stage(today))
	require.Len(t, f.audited("AddRecipient"), 1)
	require.NotRegexp(t, "kisi|Çalışan", fmt.Sprint(f.auditJSON("AddRecipient")))
}

func TestNobodyIsAddedWhomPreparingWouldLeaveOut(t *testing.T) {
	f := newRosterFixture(t)
	f.importRoster(bornToday(1))
	f.enable().approveToday()

	f.importRoster(bornToday(4) + "Dış,a@elsewhere.example,01.03.1980\nYarın,yarin@kurum.example,02.03.1980\n" +
		"Adressiz,,01.03.1980\nYine 4," + address(4) + ",01.03.1980")
	f.block(address(2))

	_, err := f.Notification.ErasePerson(t.Context(), &notificationv1.ErasePersonRequest{Email: address(3)})
	require.NoError(t, err)
	require.Equal(t, []string{"Çalışan 4"}, f.missing(today))

	for email, cause := range map[string]string{
		address(1): "ALREADY_ON_DAY[]", address(2): "RECIPIENT_BLOCKED[]", address(3): "RECIPIENT_ERASED[]",
		"a@elsewhere.example": "ADDRESS_EXTERNAL[]", "yarin@kurum.example": "NOT_ON_ROSTER[]", "yarin": "ADDRESS_WITHOUT_AT[]",
	} {
		require.Equal(t, cause, causeOf(f.tryAdd(today, email)), email)
	}

	f.tick(day)
	require.Empty(t, f.missing(today))
	require.Equal(t, "TOO_LATE_TO_INCLUDE[]", causeOf(f.tryAdd(today, address(4))))
	require.Len(t, f.recipients(today), 1)
}

func TestSomebodyAddedFromTheStaffServiceWaitsForTheirDayAndItsApproval(t *testing.T) {
	f := newFriday(t)
	f.tick(time.Minute)

	require.Equal(t, "NOT_IN_STAFF_SERVICE[]", causeOf(f.tryAdd(saturday, address(1))))

	f.setStaff(numberedPeople(7)...)
	require.NoError(t, f.tryAdd(friday, address(1)))
	require.NoError(t, f.tryAdd(saturday, address(2)))
	require.NoError(t, f.tryApprove(saturday))

	_, err := f.Notification.CancelRun(t.Context(), &notificationv1.CancelRunRequest{Date: sunday})
	require.NoError(t, err)
	require.ErrorContains(t, f.tryAdd(sunday, address(3)), "already been cancelled")

	f.tick(2 * time.Hour)
	require.Empty(t, f.greetedAddresses())

	f.tick(day)
	require.Equal(t, []string{address(6), address(2)}, f.greetedAddresses())
}

func TestAMissingPersonComesWithTheirRowUnderAnOldAddress(t *testing.T) {
	f := newRosterFixture(t)
	f.importRoster(bornToday(2))
	f.enable().approveToday()

	_, err := f.Notification.ExcludeRecipients(t.Context(),
		&notificationv1.ExcludeRecipientsRequest{Date: today, RecipientIds: []int64{f.recipients(today)[1].GetId()}})
	require.NoError(t, err)
	f.tick(0)

	f.importRoster(strings.ReplaceAll(bornToday(3), "kisi", "yeni"))
	require.Equal(t, []string{
		"Çalışan 1, like kisi1@kurum.example RECIPIENT_STATUS_SENT", "Çalışan 2, like kisi2@kurum.example RECIPIENT_STATUS_EXCLUDED", "Çalışan 3",
	}, f.missing(today))
}

func TestAnAddressThatTheStaffServiceCorrectedReplacesTheOldOne(t *testing.T) {
	f := newFixture(t)
	ayse := func(n int) staffItem { return staffItem{"name": "Ayşe Kaya", "email": address(n)} }

	f.setStaff(ayse(1), ayse(2))
	f.approveToday()

	f.setStaff(ayse(2), ayse(3))
	require.NoError(t, f.tryAdd(today, address(3)))

	f.tick(0)
	require.Equal(t, []string{address(2), address(3)}, f.greetedAddresses())
}

func TestSomebodyWhoseDomainIsAllowedLateCanBeAdded(t *testing.T) {
	f := newRosterFixture(t)
	f.importRoster(rosterHeader + "Hekim,a@hastane.example,01.03.1980")
	f.enable().approveToday()
	require.Empty(t, f.missing(today))

	f.set(`"allowed_domains": ["kurum.example", "hastane.example"]`)
	require.Len(t, f.missing(today), 1)
	require.NoError(t, f.tryAdd(today, "a@hastane.example"))
	require.Equal(t, "ALREADY_ON_DAY[]", causeOf(f.tryAdd(today, "a@hastane.example")))

	f.tick(0)
	require.Equal(t, []string{"a@hastane.example"}, f.greetedAddresses())
}

func TestAnErasureReachesSomebodyWhoIsAddedMeanwhile(t *testing.T) {
	f := newFixture(t)
	f.approveToday()
	f.setStaff(numberedPeople(4)...)

	blocker, watcher := postgrestest.Connect(t, f.DatabaseURL), postgrestest.Connect(t, f.DatabaseURL)
	awaitWaiters := func(count int) {
		f.await(func() (enough bool) {
			const query = `SELECT count(*) >= $1 FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'`

			return watcher.QueryRow(t.Context(), query, count).Scan(&enough) == nil && enough
		})
	}

	_, err := blocker.Exec(t.Context(), `BEGIN; LOCK audit_entries IN SHARE MODE`)
	require.NoError(t, err)

	done := make(chan error, 2)

	go func() { done <- f.tryAdd(today, address(4)) }()

	awaitWaiters(1)

	go func() {
		_, err := f.Notification.ErasePerson(t.Context(), &notificationv1.ErasePersonRequest{Email: address(4)})
		done <- err
	}()

	awaitWaiters(2)

	_, err = blocker.Exec(t.Context(), `COMMIT`)
	require.NoError(t, err)
	require.NoError(t, <-done)
	require.NoError(t, <-done)

	f.tick(0)
	require.NotContains(t, f.greetedAddresses(), address(4))
	require.True(t, f.recipients(today)[3].GetErased())
}

func TestAfterAWriteOffNobodyIsPutOnADayThatWasGoingOut(t *testing.T) {
	f := newRosterFixture(t)
	f.importRoster(bornToday(2))
	f.enable().approveToday()
	f.block(address(2))
	f.liftBlock(address(2))
	f.tick(0)
	f.importRoster(bornToday(3))

	_, err := f.Replica.Notification.WriteOff(audit.WithActor(t.Context(), audit.Actor{Name: "dakik restore"}))
	require.NoError(t, err)
	f.set(`"enabled": true`)

	require.Empty(t, f.missing(today))
	require.Equal(t, []bool{false, false}, f.includable(today))
	require.Equal(t, "DAY_LOST_WRITES[]", causeOf(f.tryAdd(today, address(3))))
	require.Equal(t, "DAY_LOST_WRITES[]", causeOf(f.tryPutBack(f.recipients(today)[1].GetId())))
}

func TestAMissingPersonComesWithTheGreetingThatTheyGotOnTheWrongDay(t *testing.T) {
	const tomorrow = "2027-03-02"

	f := newRosterFixture(t)
	f.importRoster(bornToday(1))
	f.enable().approveToday()
	f.tick(0)

	_, err := f.Notification.CreateRun(t.Context(), &notificationv1.CreateRunRequest{Date: tomorrow})
	require.NoError(t, err)

	f.importRoster(rosterHeader + "Yeni Ad," + address(1) + ",02.03.1980")
	require.Equal(t, []string{"Yeni Ad, like kisi1@kurum.example RECIPIENT_STATUS_SENT"}, f.missing(tomorrow))
}

func TestSomebodyWhoIsBlockedAtAnOldAddressIsNotAddedAtANewOne(t *testing.T) {
	f := newFixture(t)
	f.setStaff(staffItem{"name": "Ayşe Kaya", "email": address(1)}, staffItem{"name": "Ali Can", "email": address(2)})
	f.block(address(2))
	f.approveToday()
	f.setStaff(staffItem{"name": "Ayşe Kaya", "email": address(1)}, staffItem{"name": "Ali Can", "email": address(3)})
	require.Equal(t, "OLD_ADDRESS_BLOCKED[]", causeOf(f.tryAdd(today, address(3))))

	f.liftBlock(address(2))
	require.NoError(t, f.tryAdd(today, address(3)))
}

func TestAfterAWriteOffARejectedMailIsNotResent(t *testing.T) {
	f := newRejectedFixture(t)

	_, err := f.Replica.Notification.WriteOff(audit.WithActor(t.Context(), audit.Actor{Name: "dakik restore"}))
	require.NoError(t, err)
	f.set(`"enabled": true`)

	_, err = f.Notification.ResendRecipient(t.Context(), &notificationv1.ResendRecipientRequest{Id: f.recipients(today)[1].GetId()})
	require.Equal(t, "DAY_LOST_WRITES[]", causeOf(err))
	require.Equal(t, "SENT REJECTED", f.states())
}
