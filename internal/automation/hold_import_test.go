package automation_test

import (
	"strings"
	"sync"
	"testing"
	"time"

	"connectrpc.com/connect/v2"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	apiv1 "github.com/dakik-dev/dakik/gen/dakik/api/v1"
	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
)

const onPump = `"device_ids": ["pump"]`

// calendarOf takes each event as its lines, with spaces between them.
func calendarOf(events ...string) []byte {
	return []byte("BEGIN:VCALENDAR\nBEGIN:VEVENT\n" +
		strings.Join(strings.Fields(strings.Join(events, " END:VEVENT BEGIN:VEVENT ")), "\n") + "\nEND:VEVENT\nEND:VCALENDAR\n")
}

func dateIn(days int) string {
	return six.AddDate(0, 0, days).Format("20060102")
}

func (f *fixture) importRequest(calendar []byte, hold string) *automationv1.ImportHoldsRequest {
	return &automationv1.ImportHoldsRequest{Calendar: calendar, Hold: parse(f.t, &automationv1.Hold{}, hold), Timezone: "UTC"}
}

func (f *fixture) mustImport(calendar []byte, hold string) *automationv1.ImportHoldsResponse {
	f.t.Helper()

	response, err := f.Automation.ImportHolds(f.t.Context(), f.importRequest(calendar, hold))
	require.NoError(f.t, err)

	return response
}

// requireImport takes the counts of new, existing, skipped and released holds.
func (f *fixture) requireImport(calendar []byte, hold string, want ...int) {
	f.t.Helper()

	got := f.mustImport(calendar, hold)
	require.Equal(f.t, want, []int{len(got.GetHolds()), int(got.GetExistingCount()), int(got.GetSkippedCount()), len(got.GetReleased())})
}

func TestNothingIsWateredOnACalendarsDays(t *testing.T) {
	f := newFixture(t)
	job := f.create()

	imported := f.mustImport(calendarOf(
		"UID:a SUMMARY:Cleaning DTSTART:"+dateIn(2)+" DTEND:"+dateIn(4), "UID:b DTSTART:"+dateIn(0), "UID:c DTSTART:"+dateIn(-3)), onPump)
	require.EqualValues(t, 1, imported.GetSkippedCount())
	require.True(t, imported.GetHolds()[0].GetActive())
	require.Equal(t, "Cleaning", imported.GetHolds()[1].GetReason())
	require.Equal(t, 2, f.count("audit_entries WHERE action = 'ImportHolds'"))

	f.none(time.Minute)
	f.ack(f.one(day))
	f.none(day)
	f.none(day)
	f.one(day)
	f.requireStates(job, "ON_HOLD", "acked", "ON_HOLD", "ON_HOLD", "sent")
}

func TestImportingACalendarAgainFollowsItsChanges(t *testing.T) {
	f := newFixture(t)
	f.create()

	single, series := "UID:a DTSTART:"+dateIn(2), "UID:b RRULE:FREQ=DAILY;COUNT=3 DTSTART:"+dateIn(10)
	f.requireImport(calendarOf(single, series), onPump, 4, 0, 0, 0)
	f.requireImport(calendarOf(single, series), onPump, 0, 4, 0, 0)
	f.requireImport(calendarOf("UID:a DTSTART:"+dateIn(3), series+" EXDATE:"+dateIn(11)), onPump, 1, 2, 0, 2)
	f.requireImport(calendarOf(single, series), onPump, 2, 2, 0, 1)
	f.requireImport(calendarOf(single+" STATUS:CANCELLED"), onPump, 0, 0, 1, 1)
	require.Len(t, f.listedHolds(), 3)

	const closing = onPump + `, "command_type": "VALVE_CLOSE", "command_payload": {"valve": 1}`

	f.requireImport(calendarOf(series), closing, 3, 0, 0, 3)
	f.requireImport(calendarOf(series), closing, 0, 3, 0, 0)
	f.requireImport(calendarOf(series), `"all": true`, 3, 0, 0, 0)
}

func TestAnEventIsAnotherOneIfBothItsTitleAndItsTimesDiffer(t *testing.T) {
	f := newFixture(t)
	f.create()

	// The request's reason hides the titles.
	const closed = onPump + `, "reason": "closed"`

	event := func(title string, days int) string { return "UID:1 SUMMARY:" + title + " DTSTART:" + dateIn(days) }

	f.requireImport(calendarOf(event("canal", 5)), closed, 1, 0, 0, 0)
	f.requireImport(calendarOf(event("holiday", 50)), closed, 1, 0, 0, 0)
	f.requireImport(calendarOf(event("cleaning", 5)), closed, 0, 1, 0, 0)
	f.requireImport(calendarOf(event("cleaning", 6)), closed, 1, 0, 0, 1)
	f.requireImport(calendarOf(event("fair", 7)+" STATUS:CANCELLED"), closed, 0, 0, 1, 0)
	f.requireImport(calendarOf(event("Canceled:cleaning", 6)+" STATUS:CANCELLED"), closed, 0, 0, 1, 1)
	f.requireImport(calendarOf("UID:1 STATUS:CANCELLED"), closed, 0, 0, 1, 1)
	require.Empty(t, f.listedHolds())
}

func TestAnImportNamesWhatItLeavesOut(t *testing.T) {
	f := newFixture(t)
	f.create()

	kept := "UID:a SUMMARY:holiday DTSTART:" + dateIn(5)
	f.mustImport(calendarOf("UID:c SUMMARY:elsewhere DTSTART:"+dateIn(10)), `"all": true`)
	first := f.mustImport(calendarOf(kept, "UID:b SUMMARY:canal DTSTART:"+dateIn(10)), onPump)
	require.Empty(t, first.GetLeftOut())
	require.Nil(t, first.GetImportAgainBefore())

	again := f.mustImport(calendarOf(kept+" RRULE:FREQ=YEARLY"), onPump)
	require.Len(t, again.GetLeftOut(), 1)
	require.Equal(t, first.GetHolds()[1].GetId(), again.GetLeftOut()[0].GetId())
	require.True(t, again.GetLeftOut()[0].GetUpcoming())
	require.Equal(t, first.GetHolds()[0].GetStartsAt().AsTime().AddDate(1, 0, 0), again.GetImportAgainBefore().AsTime())
}

func TestAnImportDelaysNoStop(t *testing.T) {
	b := newBreakpoint(t)
	b.create(atNoon)
	b.slowDown("INSERT", "automation_holds", "new.event_uid <> ''")

	var imported errgroup.Group

	imported.Go(func() error {
		_, err := b.Automation.ImportHolds(t.Context(), b.importRequest(calendarOf("UID:a DTSTART:"+dateIn(0)), onPump))

		return err
	})
	b.awaitWaiters(1)

	b.hold(emergency)
	require.Equal(t, "PUMP_STOP", b.one(0).GetCommandType())

	b.resume()
	require.NoError(t, imported.Wait())
}

func TestAnImportedHoldThatIsInForceEndsWaitingRunsAndSendsItsCommand(t *testing.T) {
	f := newFixture(t)
	waiting := f.send(pumpAnHour)
	imported := f.mustImport(calendarOf("UID:a DTSTART:"+dateIn(0)), onPump+`, "command_type": "PUMP_STOP"`).GetHolds()[0]

	found, err := f.Automation.GetHold(t.Context(), &automationv1.GetHoldRequest{Id: imported.GetId()})
	require.NoError(t, err)
	require.EqualValues(t, 1, found.GetProgress().GetPending())

	require.Equal(t, "PUMP_STOP", f.one(0).GetCommandType())
	f.requireState(waiting.GetId(), "ON_HOLD")
}

func TestAnImportDoesNotUndoARelease(t *testing.T) {
	f := newFixture(t)
	calendar := calendarOf("UID:a DTSTART:" + dateIn(200))

	require.NoError(t, f.release(&automationv1.CreateHoldResponse{Hold: f.mustImport(calendar, `"all": true`).GetHolds()[0]}))
	f.purgeAfter(100 * day)
	f.requireImport(calendar, `"all": true`, 0, 0, 1, 0)

	f.purgeAfter(200 * day)
	require.Zero(t, f.count("automation_holds"))
}

func TestImportsAtOnceGiveAnEventOneHold(t *testing.T) {
	f := newFixture(t)
	request, failures := f.importRequest(calendarOf("UID:a DTSTART:"+dateIn(2)), `"all": true`), make([]error, 4)

	var imports sync.WaitGroup
	for i := range failures {
		imports.Go(func() { _, failures[i] = f.Automation.ImportHolds(t.Context(), request) })
	}

	imports.Wait()
	require.Equal(t, make([]error, 4), failures)
	require.Len(t, f.listedHolds(), 1)
}

func TestWholeDaysAreThoseOfTheDevicesZone(t *testing.T) {
	f := newFixture(t)
	f.create()

	request := f.importRequest(calendarOf("DTSTART:20300405"), onPump)
	request.Timezone, request.ValidateOnly = "", true

	_, err := f.Automation.ImportHolds(t.Context(), request)
	requireAPIError(t, err, connect.CodeInvalidArgument, "timezone")

	f.setDevice("pump", `"timezone": "Europe/Istanbul"`, "timezone")

	response, err := f.Automation.ImportHolds(t.Context(), request)
	require.NoError(t, err)
	require.Equal(t, "Europe/Istanbul", response.GetTimezone())
	require.Equal(t, time.Date(2030, time.April, 4, 21, 0, 0, 0, time.UTC), response.GetHolds()[0].GetStartsAt().AsTime())
	require.Empty(t, f.listedHolds())
}

func TestABadImportCreatesNoHold(t *testing.T) {
	f := newFixture(t)
	f.create()

	good := "UID:a DTSTART:" + dateIn(2)

	for want, request := range map[string]*automationv1.ImportHoldsRequest{
		"must have one DTSTART":    f.importRequest(calendarOf(good, "UID:b"), onPump),
		"did you mean pump?":       f.importRequest(calendarOf(good), `"device_ids": ["pmup"]`),
		"device_ids, labels, all":  {Calendar: calendarOf(good)},
		"is not safe":              f.importRequest(calendarOf(good), onPump+`, "command_type": "RESTART"`),
		"comes from each event":    f.importRequest(calendarOf(good), onPump+", "+period(0, day)),
		"is not a known time zone": {Calendar: calendarOf(good), Hold: &automationv1.Hold{All: true}, Timezone: "Mars"},
	} {
		_, err := f.Automation.ImportHolds(t.Context(), request)
		require.ErrorContains(t, err, want)
	}

	require.Empty(t, f.listedHolds())
}

func TestALimitedCallersImportTouchesOnlyTheirOwn(t *testing.T) {
	f := newFixture(t)
	f.create()
	f.create(`"device_id": "other"`)
	f.label("pump", `{"farm": "north"}`)
	f.mustImport(calendarOf("UID:a DTSTART:"+dateIn(2)), `"all": true`)

	farmer := f.Dial(f.NewScopedKey("farmer", map[string]string{"farm": "north"}, apiv1.Role_ROLE_OPERATOR).GetSecret()).Automation

	response, err := farmer.ImportHolds(t.Context(), f.importRequest(calendarOf("UID:a DTSTART:"+dateIn(0)), `"all": true`))
	require.NoError(t, err)
	require.Empty(t, response.GetReleased())
	require.Equal(t, "other", f.one(time.Minute).GetDeviceId())

	_, err = farmer.ImportHolds(t.Context(), f.importRequest(calendarOf("UID:a DTSTART:"+dateIn(2)), `"device_ids": ["other"]`))
	require.ErrorContains(t, err, "there is no device other")
}
