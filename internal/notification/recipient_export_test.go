package notification_test

import (
	"errors"
	"io"
	"strings"
	"testing"
	"time"

	"connectrpc.com/connect/v2"
	"github.com/stretchr/testify/require"

	apiv1 "github.com/dakik-dev/dakik/gen/dakik/api/v1"
	notificationv1 "github.com/dakik-dev/dakik/gen/dakik/notification/v1"
)

func (f *fixture) export(date string) (lines []string, err error) {
	return f.exportWith(&notificationv1.ExportRecipientsRequest{Date: date, Separator: apiv1.Separator_SEPARATOR_SEMICOLON})
}

func (f *fixture) exportWith(request *notificationv1.ExportRecipientsRequest) (lines []string, err error) {
	stream, err := f.Notification.ExportRecipients(f.t.Context(), request)
	if err != nil {
		return nil, err
	}
	defer stream.Close()

	for text := ""; ; {
		response, err := stream.Receive()
		if errors.Is(err, io.EOF) {
			return strings.Split(strings.TrimSuffix(text, "\r\n"), "\r\n"), nil
		}

		if err != nil {
			return nil, err
		}

		text += string(response.GetChunk())
	}
}

func TestADaysPeopleAreExportedAsTextUntilTheyArePurged(t *testing.T) {
	f := newFixture(t)
	f.setStaff(staffItem{"name": "Işık; Ayşe", "email": address(1), "unit": "007"}, staffItem{"name": "=1+1"})

	_, err := f.export("")
	requireError(t, err, connect.CodeNotFound, "NOT_FOUND", today)

	f.approveToday()
	f.tick(0)

	lines, err := f.export("")
	require.NoError(t, err)
	require.Len(t, lines, 3)
	require.Equal(t, "\uFEFFid;date;name;email;title;unit;status;exclusion_reason;attempts;sent_at;message_id;reply;dry_run", lines[0])
	require.Regexp(t, `^1;2027-03-01;"Işık; Ayşe";kisi1@kurum.example;;'007;sent;;1;2027-03-01T10:00:00\+03:00;.+;.+;false$`, lines[1])
	require.Equal(t, "2;2027-03-01;'=1+1;;;;excluded;no_email;0;;;;false", lines[2])

	require.Len(t, f.auditJSON("ExportRecipients"), 1)
	require.Contains(t, f.auditJSON("ExportRecipients")[0], "notification-runs/"+today)

	f.tick(63 * day)

	_, err = f.export(today)
	requireError(t, err, connect.CodeFailedPrecondition, "DAY_PASSED", "deleted")
}

func TestALongDayIsExportedWhole(t *testing.T) {
	f := newFixture(t)
	f.setStaff(numberedPeople(2500)...)
	f.tick(time.Minute)

	lines, err := f.export(today)
	require.NoError(t, err)
	require.Len(t, lines, 2501)
	require.Contains(t, lines[2500], address(2500))
}

func TestAnExportTakesTheListsFilters(t *testing.T) {
	f := newFixture(t)
	f.setStaff(staffItem{"name": "Ali Kaya", "email": address(1)}, staffItem{"name": "Ali Ak"}, staffItem{"name": "Can Ak"})
	f.tick(time.Minute)

	lines, err := f.exportWith(&notificationv1.ExportRecipientsRequest{
		Status: notificationv1.RecipientStatus_RECIPIENT_STATUS_EXCLUDED, Search: "ali",
	})
	require.NoError(t, err)
	require.Len(t, lines, 2)
	require.Contains(t, lines[1], "Ali Ak")
}
