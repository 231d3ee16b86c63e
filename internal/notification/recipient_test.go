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
func (o *office) tryExclude(ids ...int64) (int32, error) {
	response, err := o.Notification.ExcludeRecipients(o.t.Context(),
		&notificationv1.ExcludeRecipientsRequest{Date: today, RecipientIds: ids, AllPending: len(ids) == 0})

	return response.GetExcludedCount(), err
}

func (o *office) tryResend(id int64, requestID string) error {
	_, err := o.Notification.ResendRecipient(o.t.Context(), &notificationv1.ResendRecipientRequest{Id: id, RequestId: requestID})

	return err
}

func TestExcludingSomeIsAllOrNothing(t *testing.T) {
	o := newOffice(t)
	o.approveToday()

	_, err := o.tryExclude(1, 99)
	requireRefusal(t, err, connect.CodeNotFound, "NOT_FOUND", "99")

	for _, wanted := range []int32{1, 0} {
		count, err := o.tryExclude(2, 2)
		require.NoError(t, err)
		require.Equal(t, wanted, count)
	}

	o.mailbox.OnRecipient(refuse(address(3), smtptest.Reply(450, "", "later")))
	require.Error(t, o.tryTick())

	_, err = o.tryExclude(3, 1)
	requireRefusal(t, err, connect.CodeFailedPrecondition, "RECIPIENT_STATE", "recipient 1 is sent")
	require.Equal(t, "SENT EXCLUDED:MANUAL PENDING", o.states())

	_, err = o.Notification.ExcludeRecipients(t.Context(), &notificationv1.ExcludeRecipientsRequest{Date: today})
	require.Equal(t, connect.CodeInvalidArgument, connect.CodeOf(err), "no ids must not mean everybody")
}

func TestExcludingEverybodyStopsADayHalfway(t *testing.T) {
	o := newOffice(t)
	o.approveToday()

	arrived, answer := o.hangAfterBody(address(1))
	ticked := o.tickInBackground()

	<-arrived

	count, err := o.tryExclude()
	require.NoError(t, err)
	require.EqualValues(t, 2, count)

	answer(nil)
	require.NoError(t, <-ticked)

	require.Equal(t, "SENT EXCLUDED:MANUAL EXCLUDED:MANUAL", o.states())
	require.Equal(t, []string{address(1)}, o.greeted())
	require.Equal(t, sent, o.run(today).GetStatus())
}

func TestAResendGoesOnceMore(t *testing.T) {
	o := newOffice(t)
	o.approveToday()
	o.mailbox.OnBody(refuse(address(1), smtptest.ErrDrop))
	o.mailbox.OnRecipient(refuse(address(2), smtptest.Reply(550, "5.1.1", "no such user")))
	o.tick(0)
	o.mailbox.OnRecipient(nil)

	requireRefusal(t, o.tryResend(3, ""), connect.CodeFailedPrecondition, "RECIPIENT_STATE", "is sent")
	requireRefusal(t, o.tryResend(99, ""), connect.CodeNotFound, "NOT_FOUND", "99")

	require.NoError(t, o.tryResend(1, "once"))
	require.NoError(t, o.tryResend(2, ""))
	requireRefusal(t, o.tryResend(2, ""), connect.CodeFailedPrecondition, "RECIPIENT_STATE", "is pending")
	require.Equal(t, sent, o.run(today).GetStatus())

	o.tick(time.Minute)
	require.NoError(t, o.tryResend(1, "once"))
	o.tick(time.Minute)

	require.Equal(t, "UNKNOWN SENT SENT", o.states())
	require.Equal(t, []string{address(1), address(3), address(1), address(2)}, o.greeted())
	require.Equal(t, o.inbox(address(1))[0].MessageID, o.inbox(address(1))[1].MessageID)

	o.set(`"enabled": false`)
	requireRefusal(t, o.tryResend(1, ""), connect.CodeFailedPrecondition, "MAIL_DISABLED", "switched off")

	o.block(address(1))
	requireRefusal(t, o.tryResend(1, ""), connect.CodeFailedPrecondition, "RECIPIENT_STATE", "blocklist")
	require.Equal(t, "UNKNOWN SENT SENT", o.states())
}

func TestAPersonsDaysAreFoundByAnySpelling(t *testing.T) {
	o := newOffice(t)
	o.tick(time.Minute)
	o.tick(day)

	request := &notificationv1.ListRecipientsRequest{Email: "KISI2@kurum.example ", PageSize: 1}

	for _, date := range []string{today, "2027-03-02"} {
		listed, err := o.Notification.ListRecipients(t.Context(), request)
		require.NoError(t, err)
		require.Equal(t, []string{date, address(2)}, []string{listed.GetRecipients()[0].GetDate(), listed.GetRecipients()[0].GetEmail()})

		request.PageToken = listed.GetNextPageToken()
	}

	require.Empty(t, request.GetPageToken())

	newest, err := o.Notification.ListRuns(t.Context(), &notificationv1.ListRunsRequest{PageSize: 1})
	require.NoError(t, err)

	older, err := o.Notification.ListRuns(t.Context(), &notificationv1.ListRunsRequest{PageToken: newest.GetNextPageToken()})
	require.NoError(t, err)
	require.Equal(t, []string{"2027-03-02", today}, []string{newest.GetRuns()[0].GetDate(), older.GetRuns()[0].GetDate()})
}

func TestStoppingADayAlsoEndsTheRetriesOfWhoeverIsBeingMailed(t *testing.T) {
	o := newOffice(t)
	o.approveToday()

	arrived, answer := o.hangAfterBody(address(1))
	ticked := o.tickInBackground()

	<-arrived

	_, err := o.tryExclude()
	require.NoError(t, err)

	answer(smtptest.Reply(451, "4.3.0", "try later"))
	<-ticked
	o.tick(time.Minute)

	require.Equal(t, "EXCLUDED:MANUAL EXCLUDED:MANUAL EXCLUDED:MANUAL", o.states())
	require.Empty(t, o.greeted())
}
