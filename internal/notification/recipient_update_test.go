package notification_test

import (
	"fmt"
	"testing"
	"time"

	"connectrpc.com/connect/v2"
	"github.com/stretchr/testify/require"

	notificationv1 "github.com/dakik-dev/dakik/gen/dakik/notification/v1"
)

func (f *fixture) tryRename(id int64, name string) error {
	_, err := f.Notification.UpdateRecipient(f.t.Context(), &notificationv1.UpdateRecipientRequest{Id: id, Name: &name})

	return err
}

func TestANameIsCorrectedUntilTheMomentItIsSent(t *testing.T) {
	f := newFixture(t)
	f.approveToday()

	arrived, answer := f.hangAfterBody(address(1))
	ticked := f.tickInBackground()

	<-arrived
	requireError(t, f.tryRename(1, "Geç"), connect.CodeFailedPrecondition, "RECIPIENT_STATE", "sending")
	requireError(t, f.tryRename(2, " "), connect.CodeInvalidArgument, "INVALID_FIELD", "name")
	require.NoError(t, f.tryRename(2, " Işıl\nÖzgür "))
	answer(nil)
	require.NoError(t, <-ticked)

	require.Equal(t, []string{"Happy birthday, Işıl Özgür!"}, f.subjects(address(2)))
	require.Len(t, f.audited("UpdateRecipient"), 1)
	require.NotRegexp(t, "Işıl|Çalışan", fmt.Sprint(f.auditJSON("UpdateRecipient")))
}

func TestBlockingExcludesAtOnce(t *testing.T) {
	f := newFixture(t)
	f.tick(time.Minute)
	f.block(address(1))

	_, err := f.tryBlocklist(address(3), false)
	require.NoError(t, err)
	require.Equal(t, "EXCLUDED:BLOCKLISTED PENDING EXCLUDED:BLOCKLISTED", f.states())
	require.EqualValues(t, 1, f.run(today).GetCounts().GetPending())
}
