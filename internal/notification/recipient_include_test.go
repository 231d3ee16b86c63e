package notification_test

import (
	"fmt"
	"testing"
	"time"

	"connectrpc.com/connect/v2"
	"github.com/stretchr/testify/require"

	notificationv1 "github.com/dakik-dev/dakik/gen/dakik/notification/v1"
	"github.com/dakik-dev/dakik/internal/list"
)

func (f *fixture) tryPutBack(id int64) error {
	_, err := f.Notification.IncludeRecipient(f.t.Context(), &notificationv1.IncludeRecipientRequest{Id: id})

	return err
}

func (f *fixture) requireStaysOut(id int64, why string) {
	f.t.Helper()

	err := f.tryPutBack(id)
	require.ErrorContains(f.t, err, why)
	require.Equal(f.t, connect.CodeFailedPrecondition, connect.CodeOf(err))
	require.NotContains(f.t, err.Error(), "@")
}

func (f *fixture) liftBlock(email string) {
	f.t.Helper()

	_, err := f.Notification.RemoveFromBlocklist(f.t.Context(), &notificationv1.RemoveFromBlocklistRequest{Email: email})
	require.NoError(f.t, err)
}

func (f *fixture) includable(date string) []bool {
	return list.Map(f.recipients(date), (*notificationv1.Recipient).GetIncludable)
}

func TestSomebodyBlockedByMistakeOnFridayIsGreetedOnSunday(t *testing.T) {
	f := newFriday(t)
	f.tick(time.Minute)

	_, err := f.tryApproveRange(saturday, sunday)
	require.NoError(t, err)

	id := f.recipients(sunday)[0].GetId()
	f.block(address(7))
	require.Equal(t, []bool{true}, f.includable(sunday))
	f.requireStaysOut(id, "unblock it first")

	f.liftBlock(address(7))
	require.NoError(t, f.tryPutBack(id))
	f.requireStaysOut(id, "pending, not excluded")
	require.Equal(t, []bool{false}, f.includable(sunday))
	require.Len(t, f.audited("IncludeRecipient"), 1)
	require.NotRegexp(t, "kisi|Çalışan", fmt.Sprint(f.auditJSON("IncludeRecipient")))

	f.tick(day + time.Hour)
	require.Empty(t, f.inbox(address(7)))
	f.tick(day)
	require.Len(t, f.inbox(address(7)), 1)
}

func TestSomebodyPutBackOnASentDayIsMailedOnce(t *testing.T) {
	f := newFixture(t)
	f.approveToday()

	_, err := f.tryExclude(2, 3)
	require.NoError(t, err)
	f.tick(time.Hour)
	require.Equal(t, sent, f.run(today).GetStatus())

	require.NoError(t, f.tryPutBack(2))
	f.tick(time.Minute)
	f.requireStaysOut(2, "sent, not excluded")
	require.Equal(t, "SENT SENT EXCLUDED:MANUAL", f.states())
	require.Equal(t, []string{address(1), address(2)}, f.greetedAddresses())

	f.Clock.Advance(day)
	require.Equal(t, []bool{false, false, false}, f.includable(today))
	f.requireStaysOut(3, "has passed")
}

func TestPeopleDroppedByAWrongRosterArePutBackOnceItIsRight(t *testing.T) {
	const (
		wrong = "name,email,birth_date\nAli,kisi1@kurum.example,1980-03-01\n"
		right = wrong + "Can,kisi2@kurum.example,1981-03-01\n"
	)

	f := newRosterFixture(t)
	f.importRoster(right)
	f.enable().tick(time.Minute)
	f.importRoster(wrong)
	require.Equal(t, "PENDING EXCLUDED:REMOVED", f.states())
	f.requireStaysOut(2, "the roster does not have them")

	f.importRoster(right)
	require.NoError(t, f.tryPutBack(2))
	f.tick(time.Hour)
	require.Equal(t, "PENDING PENDING", f.states(), "the day still needs its approval")

	require.NoError(t, f.tryApprove(today))
	f.tick(time.Minute)
	require.Equal(t, "SENT SENT", f.states())
}

func TestWhoCannotBePutBack(t *testing.T) {
	const outside = "biri@baska.example"

	f := newFixture(t)
	people := numberedPeople(6)
	people[1]["email"], people[2]["email"], people[3]["email"] = address(1), outside, ""
	f.setStaff(people...)
	f.block(address(1))
	f.block(outside)
	f.tick(time.Minute)
	f.liftBlock(address(1))
	f.liftBlock(outside)

	_, err := f.tryExclude(5, 6)
	require.NoError(t, err)
	f.erasePerson(address(5))
	require.Equal(t, []bool{true, true, true, false, false, true}, f.includable(today))

	require.NoError(t, f.tryPutBack(1))
	f.requireStaysOut(2, "has the same address")
	f.requireStaysOut(3, "outside the allowed domains")
	f.requireStaysOut(4, "only somebody who was blocked")
	f.requireStaysOut(5, "has been erased")
	require.Equal(t, connect.CodeNotFound, connect.CodeOf(f.tryPutBack(7)))

	for _, change := range []string{"WHERE id = 6", ", resends = 1 WHERE id = 4", ", resends = 1 WHERE id = 5"} {
		require.ErrorContains(t, f.exec("UPDATE notification_recipients SET status = 'pending', exclusion_reason = NULL "+change),
			"cannot go from excluded to pending", change)
	}

	require.NoError(t, f.tryCancel(today))
	require.NotContains(t, f.includable(today), true)
	f.requireStaysOut(6, "cancelled")
}
