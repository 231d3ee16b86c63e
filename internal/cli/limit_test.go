package cli

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
)

// newWellShell has three pumps on the well w07 of the north farm, in Istanbul.
func newWellShell(t *testing.T) *shell {
	t.Helper()

	s := newShell(t)

	for _, id := range []string{"pump-1", "pump-2", "pump-3"} {
		s.mustRun("device create " + id + " --label farm=north --label well=w07 --timezone Europe/Istanbul")
	}

	return s
}

func (s *shell) limits() []*automationv1.Limit {
	s.t.Helper()

	return decode(s.t, s.mustRun("limit list --json").stdout, &automationv1.ListLimitsResponse{}).GetLimits()
}

func TestLimitFromCreationToDeletion(t *testing.T) {
	s := newWellShell(t)

	const create = "limit create wells --label farm=north --group-by well --command PUMP_START --max-active 2 --min-start-gap 10s"

	require.Regexp(t, `Devices: +3\nGroups: +1`, s.mustRun(create+" --dry-run").stdout)
	require.Empty(t, s.limits())

	require.Contains(t, s.mustRun(create).stdout, "PUMP_START for each well with farm=north: 2 at once, 10s apart")
	requireFields(t, `{"name": "wells", "labels": {"farm": "north"}, "group_by": "well", "command_type": "PUMP_START", "max_active": 2,
		"min_start_gap": "10s"}`, s.limits()[0])

	s.mustRun("limit update wells --max-active 5 --dry-run")
	s.mustRun("limit update wells --name zones --per-device --clear min_start_gap --clear labels")
	require.Regexp(t, `(?m)^1 +zones +PUMP_START for each device: 2 at once +3 +0 +0$`, s.mustRun("limit list").stdout)

	require.Regexp(t, `Rule: +PUMP_START for each well: 2 at once\n`, s.mustRun("limit update 1 --group-by well").stdout)

	require.Contains(t, s.mustRun("limit delete zones").stderr, "Deleted limit 1.")
	require.Empty(t, s.limits())
}

func TestLimitListCountsWhatIsOnAndWhatWaits(t *testing.T) {
	s := newWellShell(t)
	s.mustRun("limit create wells --group-by well --max-active 1")
	s.waterDaily("pump-1", "pump-2", "pump-3")
	s.Advance(time.Minute)
	s.Dispatch()

	require.Regexp(t, `(?m)wells .* 3 +1 +2$`, s.mustRun("limit list").stdout)
	require.Contains(t, s.mustRun("run list --device pump-3").stdout, "wells")
}

func TestLimitTellsOfTheDevicesThatItMisses(t *testing.T) {
	s := newWellShell(t)
	s.mustRun("device create pump-4 --label farm=north")

	require.Contains(t, s.mustRun("limit create wells --group-by well --max-active 1").stderr, "have no label well: 1.")
	require.Contains(t, s.mustRun("limit create typo --label farm=nroth --max-active 1").stderr, `"typo" applies to no device`)
	require.Regexp(t, `(?s)have no label well.*applies to no device`, s.mustRun("limit list").stderr)
}

func TestALimitsNameWinsOverANumber(t *testing.T) {
	s := newWellShell(t)
	s.mustRun("limit create wells --max-active 1")
	s.mustRun("limit create 1 --max-active 1")
	s.mustRun("limit delete 1")

	require.Len(t, s.limits(), 1)
	require.Equal(t, "wells", s.limits()[0].GetName())
}

func TestLimitRefusals(t *testing.T) {
	s := newWellShell(t)
	s.mustRun("limit create wells --max-active 1")

	for line, want := range map[string]string{
		"limit create wells --max-active 2": "wells",
		"limit create x":                    "--max-active: is required, or else --min-start-gap;",
		"limit create x --max-active 1 --group-by well --per-device": "--per-device",
		"limit create x --max-active 1 --command PUMP_STOP":          "--command: PUMP_STOP",
		"limit create x --min-start-gap 2h":                          "--min-start-gap: ",
		"limit update wells --max-active 10001":                      "--max-active: ",
		"limit update wells --clear max_active":                      "--max-active: is required",
		"limit update wells":                                         "at least one flag",
		"limit update wells --max-active 2 --etag 9":                 "changed",
		"limit delete wells --etag 9":                                "changed",
		"limit delete well":                                          `no limit named "well"`,
		"limit delete 7":                                             "no limit with id 7",
	} {
		t.Run(line, func(t *testing.T) {
			(&shell{Server: s.Server, t: t}).requireError(want, line)
		})
	}

	require.Len(t, s.limits(), 1)
	require.EqualValues(t, 1, s.limits()[0].GetMaxActive())
}
