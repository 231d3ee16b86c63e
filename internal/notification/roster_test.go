package notification_test

import (
	"fmt"
	"os"
	"testing"
	"time"

	"connectrpc.com/connect/v2"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/encoding/protojson"

	"github.com/dakik-dev/dakik/client"
	adminv1 "github.com/dakik-dev/dakik/gen/dakik/admin/v1"
	apiv1 "github.com/dakik-dev/dakik/gen/dakik/api/v1"
	notificationv1 "github.com/dakik-dev/dakik/gen/dakik/notification/v1"
	"github.com/dakik-dev/dakik/internal/app"
	"github.com/dakik-dev/dakik/internal/dakiktest"
	"github.com/dakik-dev/dakik/internal/list"
)

const rosterHeader = "name,email,date\n"

func withoutStaffService(config *app.Config) { config.Mail.Staff = nil }

// newRosterFixture has no staff service, and is not enabled.
func newRosterFixture(t *testing.T) *fixture {
	t.Helper()
	t.Parallel()

	return startFixture(t, dakiktest.Start, withoutStaffService)
}

func sample(t *testing.T, name string) string {
	t.Helper()

	content, err := os.ReadFile("../../docs/samples/" + name)
	require.NoError(t, err)

	return string(content)
}

func (f *fixture) tryRoster(text string, dryRun bool) (*notificationv1.ImportRosterResponse, error) {
	return f.Notification.ImportRoster(f.t.Context(),
		&notificationv1.ImportRosterRequest{Upload: &apiv1.Upload{Content: []byte(text)}, ValidateOnly: dryRun})
}

func (f *fixture) importRoster(text string) *notificationv1.ImportRosterResponse {
	f.t.Helper()

	response, err := f.tryRoster(text, false)
	require.NoError(f.t, err)

	return response
}

func (f *fixture) roster(search string) []string {
	f.t.Helper()

	response, err := f.Notification.ListRosterEntries(f.t.Context(), &notificationv1.ListRosterEntriesRequest{Search: search})
	require.NoError(f.t, err)

	return list.Map(response.GetEntries(), func(e *notificationv1.RosterEntry) string {
		return fmt.Sprintf("%s|%s|%s|%s|%d.%d", e.GetName(), e.GetEmail(), e.GetTitle(), e.GetUnit(), e.GetDay(), e.GetMonth())
	})
}

// auditJSON returns the audit entries of one method, newest first, as JSON.
func (f *fixture) auditJSON(action string) []string {
	f.t.Helper()

	response, err := f.Admin.ListAuditEntries(f.t.Context(), &adminv1.ListAuditEntriesRequest{})
	require.NoError(f.t, err)

	return list.Map(list.Filter(response.GetEntries(), func(entry *adminv1.AuditEntry) bool { return entry.GetAction() == action }),
		func(entry *adminv1.AuditEntry) string { return protojson.Format(entry) })
}

func formatFaults(faults []*apiv1.TableFault) []string {
	return list.Map(faults, func(found *apiv1.TableFault) string {
		return fmt.Sprint(found.GetCause().String()[len("TABLE_FAULT_CAUSE_"):], " ", found.GetColumn(), " ",
			list.Map(found.GetCells(), (*apiv1.FaultyCell).GetRow))
	})
}

func TestTheSampleRostersHaveTheSamePeopleAndReplaceEachOther(t *testing.T) {
	f := newRosterFixture(t)

	for i, name := range []string{"roster.csv", "roster-turkish.csv", "roster.xlsx"} {
		response := f.importRoster(sample(t, name))
		require.EqualValues(t, min(i, 1)*3, response.GetReplaced().GetPeopleCount())
		require.EqualValues(t, 1, response.GetRoster().GetLeapDayCount())
		require.Empty(t, response.GetReport().GetWarnings())

		require.Equal(t, []string{
			"Ayşe Işık|ayse.isik@example.org|Ziraat Mühendisi|Sulama|3.4",
			"İbrahim Çağlar|ibrahim.caglar@example.org|Teknisyen|Bakım, Onarım|25.12",
			"Gül Öztürk|gul.ozturk@example.org||Muhasebe|29.2",
		}, f.roster(""), name)
	}

	require.Len(t, f.roster("MUHASEBE gül"), 1)
	require.Len(t, f.auditJSON("ImportRoster"), 3)
	require.Contains(t, f.auditJSON("ImportRoster")[0], "people_count")
	require.NotRegexp(t, `Işık|example\.org|1985-`, fmt.Sprint(f.auditJSON("ImportRoster"), f.log.String()))
}

func TestTheRosterPicksEachDaysPeople(t *testing.T) {
	f := newRosterFixture(t)
	f.addApprover(approverEmail)

	_, err := f.trySet(`"enabled": true, "allowed_domains": ["kurum.example"]`)
	requireError(t, err, connect.CodeFailedPrecondition, "PREREQUISITE_MISSING", "roster")

	response := f.importRoster(rosterHeader + "A,KISI1@kurum.example,01.03.1980\nB,kisi2@kurum.example,03.01.1980\n" +
		"C,,1 Mart\nD,yok,01.03\nE,kisi1@kurum.example,1.3.81\nToplam: 5,,\n")
	require.Equal(t, []string{"NO_USABLE_ADDRESS email [4 5]", "REPEATED_ROW email [6]", "NO_DATE date [7]"},
		formatFaults(response.GetReport().GetWarnings()))
	require.EqualValues(t, 2, response.GetRoster().GetNoAddressCount())

	f.set(`"enabled": true, "timezone": "Europe/Istanbul", "allowed_domains": ["kurum.example"]`)
	f.approveToday()
	f.importRoster(rosterHeader + "F,kisi3@kurum.example,01.03.1980\nA,kisi1@kurum.example,01.03.1980")
	f.tick(0)

	require.Equal(t, "SENT EXCLUDED:NO_EMAIL EXCLUDED:INVALID_ADDRESS EXCLUDED:DUPLICATE", f.states())
	require.Equal(t, []string{address(1)}, f.greetedAddresses())
}

func TestTheLeapDayComesOnceEachYear(t *testing.T) {
	for setting, expected := range map[string][]string{
		"LEAP_DAY_FEBRUARY_28": {"2028-02-29", "2029-02-28"},
		"LEAP_DAY_MARCH_1":     {"2028-02-29", "2029-03-01"},
	} {
		t.Run(setting, func(t *testing.T) {
			f := newRosterFixture(t)
			f.importRoster(rosterHeader + "A,kisi1@kurum.example,29.02.1996")
			f.set(`"leap_day": "` + setting + `"`)

			var days []string

			for _, date := range []string{"2028-02-28", "2028-02-29", "2028-03-01", "2029-02-28", "2029-03-01"} {
				midnight, err := time.Parse(time.DateOnly, date)
				require.NoError(t, err)
				f.Clock.Advance(f.Clock.Until(midnight))

				response, err := f.Notification.CreateRun(t.Context(), &notificationv1.CreateRunRequest{ValidateOnly: true})
				require.NoError(t, err)

				if response.GetRun().GetCounts().GetTotal() > 0 {
					days = append(days, date)
				}
			}

			require.Equal(t, expected, days)
		})
	}
}

func TestABadFileOrADryRunLeavesTheRosterAlone(t *testing.T) {
	f := newRosterFixture(t)
	f.importRoster(rosterHeader + "A,a@kurum.example,1980-03-01")

	for text, expected := range map[string][]string{
		rosterHeader + "B,b@x.example,03/04/1980\n,c@x.example,31.02.1980\nD,d@x.example,1980-01-01": {
			"AMBIGUOUS_DATE date [2]", "EMPTY_CELL name [3]", "NOT_A_DATE date [3]",
		},
		rosterHeader + "B,b@x.example,": {"EMPTY_CELL date [2]"},
		rosterHeader:                    {"NO_ROWS  []"},
		"Soyad,E-posta\nB,b@x.example":  {"MISSING_COLUMN name []", "MISSING_COLUMN date []"},
	} {
		_, err := f.tryRoster(text, false)
		requireError(t, err, connect.CodeInvalidArgument, "INVALID_TABLE", "nothing was imported")
		require.Equal(t, expected, formatFaults(client.TableReport(err).GetFaults()))
	}

	response, err := f.tryRoster("Name,Surname,Email,Birthday\nCan,Er,,1980-01-01\nEce Işık,IŞIK,,1980-01-01", true)
	require.NoError(t, err)
	require.Equal(t, []string{"Can Er", "Ece Işık"}, list.Map(response.GetFirstEntries(), (*notificationv1.RosterEntry).GetName))
	require.EqualValues(t, 1, response.GetReplaced().GetPeopleCount())

	require.Equal(t, []string{"A|a@kurum.example|||1.3"}, f.roster(""))
	require.Len(t, f.auditJSON("ImportRoster"), 1)
}

func TestAnAbsentRosterIsNeverAnEmptyDay(t *testing.T) {
	f := newRosterFixture(t)
	f.importRoster(rosterHeader + "A,a@kurum.example,1980-03-01")
	f.enable()

	remove := func() error {
		_, err := f.Notification.DeleteRoster(t.Context(), &notificationv1.DeleteRosterRequest{})

		return err
	}

	requireError(t, remove(), connect.CodeFailedPrecondition, "PREREQUISITE_MISSING", "switch it off first")
	require.Len(t, f.roster(""), 1)

	f.set(`"enabled": false`)
	require.NoError(t, remove())
	require.Empty(t, f.roster(""))
	require.Len(t, f.auditJSON("DeleteRoster"), 1)
	requireError(t, remove(), connect.CodeNotFound, "NOT_FOUND", "no roster")

	// As when the server is started again without its --staff-url.
	require.NoError(t, f.exec("UPDATE notification_settings SET enabled = true"))
	f.Clock.Advance(time.Minute)
	require.ErrorContains(t, f.tryTick(), "staff source")
	require.Empty(t, f.runs())
}

func TestAStaffServiceIsAskedInsteadOfTheRosterEvenWhenItFails(t *testing.T) {
	f := newFixture(t)
	require.True(t, f.importRoster(rosterHeader+"A,a@kurum.example,1980-03-01").GetStaffService())

	f.failStaff()
	f.Clock.Advance(time.Minute)
	require.Error(t, f.tryTick())

	f.setStaff(numberedPeople(2)...)
	f.tick(time.Minute)
	require.Equal(t, []string{address(1), address(2)}, list.Map(f.recipients(today), (*notificationv1.Recipient).GetEmail))
}
