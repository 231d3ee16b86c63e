package notification_test

import (
	"testing"
	"time"

	"connectrpc.com/connect/v2"
	"github.com/stretchr/testify/require"

	notificationv1 "github.com/dakik-dev/dakik/gen/dakik/notification/v1"
	"github.com/dakik-dev/dakik/internal/mail/smtp/smtptest"
)

// tryExclude leaves out those of today's people, or with no ids everybody who is pending.
func (f *fixture) tryExclude(ids ...int64) (int32, error) {
	response, err := f.Notification.ExcludeRecipients(f.t.Context(),
		&notificationv1.ExcludeRecipientsRequest{Date: today, RecipientIds: ids, AllPending: len(ids) == 0})

	return response.GetExcludedCount(), err
}

func (f *fixture) tryResend(id int64, requestID string) error {
	_, err := f.Notification.ResendRecipient(f.t.Context(), &notificationv1.ResendRecipientRequest{Id: id, RequestId: requestID})

	return err
}

func TestExcludingSomeIsAllOrNothing(t *testing.T) {
	f := newFixture(t)
	f.approveToday()

	_, err := f.tryExclude(1, 99)
	requireError(t, err, connect.CodeNotFound, "NOT_FOUND", "99")

	for _, wanted := range []int32{1, 0} {
		count, err := f.tryExclude(2, 2)
		require.NoError(t, err)
		require.Equal(t, wanted, count)
	}

	f.smtp.OnRecipient(replyFor(address(3), smtptest.Reply(450, "", "later")))
	require.Error(t, f.tryTick())

	_, err = f.tryExclude(3, 1)
	requireError(t, err, connect.CodeFailedPrecondition, "RECIPIENT_STATE", "recipient 1 is sent")
	require.Equal(t, "SENT EXCLUDED:MANUAL PENDING", f.states())

	_, err = f.Notification.ExcludeRecipients(t.Context(), &notificationv1.ExcludeRecipientsRequest{Date: today})
	require.Equal(t, connect.CodeInvalidArgument, connect.CodeOf(err), "no ids must not mean everybody")
}

func TestExcludingEverybodyStopsADayHalfway(t *testing.T) {
	f := newFixture(t)
	f.approveToday()

	arrived, answer := f.hangAfterBody(address(1))
	ticked := f.tickInBackground()

	<-arrived

	count, err := f.tryExclude()
	require.NoError(t, err)
	require.EqualValues(t, 2, count)

	answer(nil)
	require.NoError(t, <-ticked)

	require.Equal(t, "SENT EXCLUDED:MANUAL EXCLUDED:MANUAL", f.states())
	require.Equal(t, []string{address(1)}, f.greetedAddresses())
	require.Equal(t, sent, f.run(today).GetStatus())
}

func TestAResendGoesOnceMore(t *testing.T) {
	f := newFixture(t)
	f.approveToday()
	f.smtp.OnBody(replyFor(address(1), smtptest.ErrDrop))
	f.smtp.OnRecipient(replyFor(address(2), smtptest.Reply(550, "5.1.1", "no such user")))
	f.tick(0)
	f.smtp.OnRecipient(nil)

	requireError(t, f.tryResend(3, ""), connect.CodeFailedPrecondition, "RECIPIENT_STATE", "is sent")
	requireError(t, f.tryResend(99, ""), connect.CodeNotFound, "NOT_FOUND", "99")

	require.NoError(t, f.tryResend(1, "once"))
	require.NoError(t, f.tryResend(2, ""))
	requireError(t, f.tryResend(2, ""), connect.CodeFailedPrecondition, "RECIPIENT_STATE", "is pending")
	require.Equal(t, sent, f.run(today).GetStatus())

	f.tick(time.Minute)
	require.NoError(t, f.tryResend(1, "once"))
	f.tick(time.Minute)

	require.Equal(t, "UNKNOWN SENT SENT", f.states())
	require.Equal(t, []string{address(1), address(3), address(1), address(2)}, f.greetedAddresses())
	require.Equal(t, f.inbox(address(1))[0].MessageID, f.inbox(address(1))[1].MessageID)

	f.set(`"enabled": false`)
	requireError(t, f.tryResend(1, ""), connect.CodeFailedPrecondition, "MAIL_DISABLED", "switched off")

	f.block(address(1))
	requireError(t, f.tryResend(1, ""), connect.CodeFailedPrecondition, "RECIPIENT_STATE", "blocklist")
	require.Equal(t, "UNKNOWN SENT SENT", f.states())
}

func TestAPersonsDaysAreFoundByAnySpelling(t *testing.T) {
	f := newFixture(t)
	f.tick(time.Minute)
	f.tick(day)

	request := &notificationv1.ListRecipientsRequest{Email: "KISI2@kurum.example ", PageSize: 1}

	for _, date := range []string{today, "2027-03-02"} {
		listed, err := f.Notification.ListRecipients(t.Context(), request)
		require.NoError(t, err)
		require.Equal(t, []string{date, address(2)}, []string{listed.GetRecipients()[0].GetDate(), listed.GetRecipients()[0].GetEmail()})

		request.PageToken = listed.GetNextPageToken()
	}

	require.Empty(t, request.GetPageToken())

	newest, err := f.Notification.ListRuns(t.Context(), &notificationv1.ListRunsRequest{PageSize: 1})
	require.NoError(t, err)

	older, err := f.Notification.ListRuns(t.Context(), &notificationv1.ListRunsRequest{PageToken: newest.GetNextPageToken()})
	require.NoError(t, err)
	require.Equal(t, []string{"2027-03-02", today}, []string{newest.GetRuns()[0].GetDate(), older.GetRuns()[0].GetDate()})
}

func TestStoppingADayAlsoEndsTheRetriesOfWhoeverIsBeingMailed(t *testing.T) {
	f := newFixture(t)
	f.approveToday()

	arrived, answer := f.hangAfterBody(address(1))
	ticked := f.tickInBackground()

	<-arrived

	_, err := f.tryExclude()
	require.NoError(t, err)

	answer(smtptest.Reply(451, "4.3.0", "try later"))
	<-ticked
	f.tick(time.Minute)

	require.Equal(t, "EXCLUDED:MANUAL EXCLUDED:MANUAL EXCLUDED:MANUAL", f.states())
	require.Empty(t, f.greetedAddresses())
}
