package notification_test

import (
	"errors"
	"io"
	"strings"
	"testing"
	"time"

	"connectrpc.com/connect/v2"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/encoding/protojson"

	apiv1 "github.com/dakik-dev/dakik/gen/dakik/api/v1"
	notificationv1 "github.com/dakik-dev/dakik/gen/dakik/notification/v1"
	"github.com/dakik-dev/dakik/internal/mail/smtp/smtptest"
)

// newMonthFixture has a day that was mailed, one that nobody approved, one on which Dakik was down, and one that was cancelled.
func newMonthFixture(t *testing.T) *fixture {
	t.Helper()

	f := newFixture(t)
	f.setStaff(append(numberedPeople(4), staffItem{"name": "Adressiz", "email": ""})...)
	f.block(address(4))
	f.smtp.OnRecipient(replyFor(address(3), smtptest.Reply(550, "5.1.1", "no such user")))
	f.approveToday()
	f.tick(0)
	f.tick(day)
	f.tick(2 * day)

	_, err := f.Notification.CancelRun(t.Context(), &notificationv1.CancelRunRequest{Date: "2027-03-04"})
	require.NoError(t, err)

	return f
}

// reportSums is a month's report without its days.
func (f *fixture) reportSums(month string) string {
	f.t.Helper()

	response, err := f.Notification.GetReport(f.t.Context(), &notificationv1.GetReportRequest{Month: month})
	require.NoError(f.t, err)

	response.Report.Days = nil

	return protojson.Format(response.GetReport())
}

func (f *fixture) reportRows(month string) []string {
	f.t.Helper()

	stream, err := f.Notification.ExportReport(f.t.Context(), &notificationv1.ExportReportRequest{Month: month})
	require.NoError(f.t, err)

	defer stream.Close()

	var file strings.Builder

	for {
		message, err := stream.Receive()
		if errors.Is(err, io.EOF) {
			return strings.Fields(file.String())[1:]
		}

		require.NoError(f.t, err)
		file.Write(message.GetChunk())
	}
}

const marchSums = `{
	"month": "2027-03", "lostDayCount": 2, "notMailedCount": 6,
	"counts": {"total": 15, "pending": 6, "sent": 2, "rejected": 1, "excluded": 6},
	"exclusions": [{"reason": "EXCLUSION_REASON_NO_EMAIL", "count": 3}, {"reason": "EXCLUSION_REASON_BLOCKLISTED", "count": 3}]}`

func TestAMonthsReportStaysTheSameWhenItsPeopleAreDeleted(t *testing.T) {
	f := newMonthFixture(t)

	rows := []string{
		"2027-03-01,partly_sent,,false,0,5,2,1,0,0,0,0,2,0,1,0,1,0,0,0,0,0,0,0",
		"2027-03-02,missed,not_approved,false,1,5,0,0,0,0,3,0,2,0,1,0,1,0,0,0,0,0,0,0",
		"2027-03-03,missed,not_running,false,1,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0",
		"2027-03-04,cancelled,manual,false,0,5,0,0,0,0,3,0,2,0,1,0,1,0,0,0,0,0,0,0",
		"total,,,,2,15,2,1,0,0,6,0,6,0,3,0,3,0,0,0,0,0,0,0",
	}
	require.JSONEq(t, marchSums, f.reportSums(""))
	require.Equal(t, rows, f.reportRows(""))

	f.set(`"enabled": false, "retention_days": 1`)
	f.tick(day - time.Hour)
	require.Empty(t, f.tablesWith("Çalışan"))
	require.JSONEq(t, marchSums, f.reportSums("3.2027"))
	require.Equal(t, rows, f.reportRows("2027-03"))

	// This is how v0.1.0 left a day whose people it deleted.
	require.NoError(t, f.exec(`UPDATE notification_runs SET final_exclusions = NULL WHERE date = '2027-03-01'`))
	require.Equal(t, "total,,,,2,15,2,1,0,0,6,0,6,2,2,0,2,0,0,0,0,0,0,0", f.reportRows("")[4])
}

func TestAReportCoversOneMonthAndShowsAViewerNoName(t *testing.T) {
	f := newMonthFixture(t)

	for _, month := range []string{"2027-02", "2027-04", "0000-01", "9999-12"} {
		require.JSONEq(t, `{"month": "`+month+`", "counts": {}}`, f.reportSums(month))
	}

	_, err := f.Notification.GetReport(t.Context(), &notificationv1.GetReportRequest{Month: "2027-13"})
	requireError(t, err, connect.CodeInvalidArgument, "INVALID_FIELD", "not a month written as in 2026-12")

	for role, named := range map[apiv1.Role]bool{apiv1.Role_ROLE_VIEWER: false, apiv1.Role_ROLE_MAIL_ADMIN: true} {
		response, err := f.Dial(f.NewKey("reader", role).GetSecret()).Notification.GetReport(t.Context(), &notificationv1.GetReportRequest{})
		require.NoError(t, err)
		require.Equal(t, named, response.GetReport().GetDays()[0].GetRun().GetApprovedBy() != "")
	}
}

func TestAMonthsReportStaysTheSameWhenItsPeopleAreErased(t *testing.T) {
	f := newMonthFixture(t)

	for n := 1; n <= 4; n++ {
		f.erasePerson(address(n))
	}

	require.Empty(t, f.tablesWith("Çalışan"))
	require.JSONEq(t, marchSums, f.reportSums(""))
}
