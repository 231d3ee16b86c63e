package notification_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	notificationv1 "github.com/dakik-dev/dakik/gen/dakik/notification/v1"
	"github.com/dakik-dev/dakik/internal/list"
)

func (f *fixture) tryAdd(date, email string) error {
	_, err := f.Notification.AddRecipient(f.t.Context(), &notificationv1.AddRecipientRequest{Date: date, Email: email})

	return err
}

func (f *fixture) missing(date string) []string {
	f.t.Helper()

	response, err := f.Notification.ListMissingPeople(f.t.Context(), &notificationv1.ListMissingPeopleRequest{Date: date})
	require.NoError(f.t, err)

	return list.Map(response.GetPeople(), (*notificationv1.RosterEntry).GetName)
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
