package automation_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/internal/automation/store"
	"github.com/dakik-dev/dakik/internal/postgres/postgrestest"
)

const ruleOf = `"schedule_type": "SCHEDULE_TYPE_RRULE", "schedule_expr": `

func TestARuleKeepsItsDaysInEveryZone(t *testing.T) {
	f := newFixture(t)
	f.Advance(16*time.Hour + time.Minute) // 22:00 in UTC, and the next day in Istanbul.

	job := f.create(ruleOf + `"FREQ=DAILY;INTERVAL=3;BYHOUR=5;BYMINUTE=0"`)
	require.Equal(t, "Mar 4 05:00", f.nextRun(job))

	f.ack(f.one(f.untilNextRun(job)))
	f.none(5 * time.Hour)
	f.movePump(`"timezone": "Europe/Istanbul"`)
	require.Equal(t, "Mar 7 02:00", f.nextRun(job))

	f.ack(f.one(f.untilNextRun(job)))
	require.Equal(t, "Mar 10 02:00", f.nextRun(job), "the leader counts the same days")

	f.change(job, `"timezone": "Asia/Dubai"`)
	require.Equal(t, "Mar 10 01:00", f.nextRun(job))

	f.imports(sheet("device_id,name,timezone,valid_from", "pump,,Asia/Tokyo,"), 0, 1, 0)
	require.Equal(t, "Mar 9 20:00", f.nextRun(job))

	f.change(job, `"valid_from": "2027-03-12T00:00:00+09:00"`)
	require.Equal(t, "Mar 11 20:00", f.nextRun(job), "a new start is read in the job's zone")
}

func TestARuleKeepsTheLocalTimeOfItsValidFrom(t *testing.T) {
	f := newFixture(t)
	f.deviceAdmin().create(`"id": "pump", "timezone": "Europe/Istanbul"`)

	const from = `"valid_from": "2027-03-02T00:00:00+03:00"`

	third, weekly := f.create(from, ruleOf+`"FREQ=DAILY;INTERVAL=3;BYHOUR=5"`), f.create(from, ruleOf+`"FREQ=WEEKLY"`)

	for _, move := range []struct{ zone, third, weekly string }{
		{"Europe/Athens", "Mar 2 03:00", "Mar 1 22:00"},
		{"Asia/Tokyo", "Mar 1 20:00", "Mar 1 15:00"},
		{"Europe/Istanbul", "Mar 2 02:00", "Mar 1 21:00"},
	} {
		f.movePump(fmt.Sprintf(`"timezone": %q`, move.zone))
		require.Equal(t, []string{move.third, move.weekly}, []string{f.nextRun(third), f.nextRun(weekly)}, move.zone)
	}
}

func TestAWaitingRunFollowsItsJobsWindow(t *testing.T) {
	// Each change has the window open at 22:00 UTC, and not at 20:00.
	for name, change := range map[string]func(*fixture){
		"an imported window": func(f *fixture) { f.imports(sheet("device_id,name,window", "pump,,22:00-03:00"), 0, 1, 0) },
		"an imported zone":   func(f *fixture) { f.imports(sheet("device_id,name,timezone", "pump,,America/Noronha"), 0, 1, 0) },
		"a moved device":     func(f *fixture) { f.movePump(`"timezone": "America/Noronha"`) },
		"an imported device": func(f *fixture) { f.deviceAdmin().imports(deviceSheet("id,timezone", "pump,America/Noronha"), 0, 1, 0) },
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			f.create(`"window": {"start": "20:00", "end": "03:00"}`, `"schedule_type": "SCHEDULE_TYPE_INTERVAL", "schedule_expr": "7d"`,
				`"valid_from": "2027-03-01T06:00:00Z"`)
			f.none(time.Minute)

			change(f)
			f.none(14 * time.Hour)
			f.one(2 * time.Hour)
		})
	}
}

func TestMovingDevicesReadsOnlyTheirJobs(t *testing.T) {
	const devices, jobs = 200, 1600

	f := newFixture(t)
	createMany(t, f.Server, jobs, func(i int) *automationv1.Job { return jobWith(t, fmt.Sprintf(`"device_id": "d%d"`, i%devices)) })
	require.NoError(t, f.exec("ANALYZE"))

	rows := []string{"id,timezone"}
	for i := range devices {
		rows = append(rows, fmt.Sprintf("d%d,Europe/Istanbul", i))
	}

	f.deviceAdmin().imports(deviceSheet(rows...), 0, devices, 0)

	read := postgrestest.RowsRead(t, f.DatabaseURL, "automation_jobs")
	t.Logf("read %d rows", read)
	require.Less(t, read, 20*jobs)
}

func TestMovingManyJobsGivesWayToAHold(t *testing.T) {
	b := newBreakpoint(t)
	createMany(t, b.Server, store.BatchSize+1, func(int) *automationv1.Job { return jobWith(t, atNoon) })

	// A sequence is not rolled back, so it also counts the rows of an attempt that gives way.
	require.NoError(t, b.exec(`CREATE SEQUENCE writes`))
	b.slowDown("UPDATE", "automation_jobs", "nextval('writes') = 1")

	moved := background(func() (*automationv1.Device, error) {
		return b.deviceAdmin().tryUpdate(`"device": {"id": "pump", "timezone": "Europe/Istanbul"}`)
	})
	b.awaitWaiters(1)

	held := background(func() (*automationv1.CreateHoldResponse, error) { return b.tryHold(onPump) })
	b.awaitWaiters(2)
	b.resume()

	_, err := held()
	require.NoError(t, err)

	_, err = moved()
	require.NoError(t, err)
	require.Equal(t, store.BatchSize+1, b.count("automation_jobs WHERE timezone = 'Europe/Istanbul'"))
	require.Equal(t, 1, b.count(fmt.Sprint("writes WHERE last_value > ", 2*store.BatchSize)))
}
