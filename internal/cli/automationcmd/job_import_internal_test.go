package automationcmd

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/internal/cli/output"
)

func TestAnImportWarnsOnlyOfAPlanThatDoesNotFit(t *testing.T) {
	var notes strings.Builder

	printer := output.Printer{Console: output.Console{Err: &notes}}

	noteImportMisfits(printer, &automationv1.ForecastSummary{DelayedCount: 3})
	require.Empty(t, notes.String())

	noteImportMisfits(printer, &automationv1.ForecastSummary{LostCount: 1, CutShortCount: 1, Misfits: []*automationv1.ForecastRun{
		{DeviceId: "well-1", JobName: "north", Outcome: automationv1.ForecastOutcome_FORECAST_OUTCOME_LOST, ErrorMessage: "no place was free"},
		{DeviceId: "well-2", Outcome: automationv1.ForecastOutcome_FORECAST_OUTCOME_DELAYED, CutShort: true},
	}})
	require.Regexp(t, `does not fit.* 1 lost, 1 cut short.\n  well-1  north  lost: no place was free\n  well-2 .*is cut short\n$`, notes.String())
}
