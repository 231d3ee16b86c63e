package workflow_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	workflowv1 "github.com/dakik-dev/dakik/gen/dakik/workflow/v1"
	"github.com/dakik-dev/dakik/internal/postgres/postgrestest"
)

func sleepsOn(schedule string) string {
	return "schedules: [{" + schedule + "}]\nsteps: [{name: nap, sleep: 1s}]"
}

func TestMovingAWorkflowsSunDoesNotStartItTwice(t *testing.T) {
	const sunrise = "schedule_type: SCHEDULE_TYPE_SUN, schedule_expr: sunrise"

	sunriseAt := func(longitude int) string {
		return sleepsOn(fmt.Sprintf("%s, location: {latitude: 37.87, longitude: %d}", sunrise, longitude))
	}

	f := newFixture(t, sunriseAt(0))
	require.Regexp(t, "Mar 1 06:3.", f.nextOccurrence())

	f.advance(40 * time.Minute)
	require.Len(t, f.list(&workflowv1.ListExecutionsRequest{}), 1)

	f.apply(sunriseAt(-10))
	require.Regexp(t, "Mar 2 07:1.", f.nextOccurrence())

	_, err := f.tryApply(sleepsOn(sunrise), false)
	require.ErrorContains(t, err, "schedules[0].location")
}

func TestAWorkflowsRuleKeepsItsStartWhenItIsAppliedAgain(t *testing.T) {
	const rule = `schedule_type: SCHEDULE_TYPE_RRULE, schedule_expr: "FREQ=DAILY;INTERVAL=3;BYHOUR=6;COUNT=2"`

	f := newFixture(t, sleepsOn(rule))
	f.advance(24 * time.Hour)

	f.apply(sleepsOn(rule + `, valid_to: "2028-01-01T00:00:00Z"`))
	require.Equal(t, "Mar 4 06:00", f.nextOccurrence())

	f.advance(72 * time.Hour)
	f.apply(sleepsOn(rule + `, valid_to: "2028-01-01T00:00:00Z", allow_overlap: true`))
	require.Empty(t, f.nextOccurrence())
}

func TestAWorkflowsRuleKeepsItsDaysWhenItIsEdited(t *testing.T) {
	const rule = `schedule_type: SCHEDULE_TYPE_RRULE, schedule_expr: "FREQ=DAILY;INTERVAL=3;BYHOUR=`

	f := newFixture(t, sleepsOn(rule+`6"`))
	f.advance(time.Minute)
	f.advance(24 * time.Hour)

	f.apply(sleepsOn(rule + `7"`))
	require.Equal(t, "Mar 4 07:00", f.nextOccurrence())

	// There, the first apply was on 28 February.
	f.apply(sleepsOn(rule + `7", timezone: America/Los_Angeles`))
	require.Equal(t, "Mar 4 15:00", f.nextOccurrence())

	f.apply(sleepsOn(rule + `7"`))
	require.Equal(t, "Mar 4 07:00", f.nextOccurrence())

	f.apply(sleepsOn(rule + `7;COUNT=1"`))
	require.Equal(t, "Mar 2 07:00", f.nextOccurrence(), "from its old start it would be over")
}

func TestAWorkflowKeepsAnExpressionFromQuartzButGetsNoNewOne(t *testing.T) {
	const quartz = `schedule_type: SCHEDULE_TYPE_CRON, schedule_expr: "0 0 6 ? * 2-6"`

	f := newFixture(t, sleepsOn(atSix))

	_, err := f.tryApply(sleepsOn(quartz), false)
	require.ErrorContains(t, err, "MON-FRI")

	// This stands in for a version that was applied while such expressions were accepted.
	_, err = postgrestest.Connect(t, f.DatabaseURL).Exec(t.Context(), `
		INSERT INTO workflow_versions (workflow_id, version, definition, applied_by, applied_at)
		SELECT workflow_id, 2, replace(definition::text, '0 6 * * *', '0 0 6 ? * 2-6')::jsonb, applied_by, applied_at FROM workflow_versions;
		UPDATE workflows SET version = 2`)
	require.NoError(t, err)

	f.apply(sleepsOn(quartz + ", timezone: Europe/Rome"))
	require.Equal(t, "Mar 2 05:00", f.nextOccurrence())
}
