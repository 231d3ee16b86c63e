package automationcmd

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/types/known/durationpb"
	"google.golang.org/protobuf/types/known/timestamppb"

	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/internal/cli/output"
)

func TestAnImportWarnsOnlyOfAPlanThatDoesNotFit(t *testing.T) {
	var notes strings.Builder

	printer := output.Printer{Console: output.Console{Err: &notes}}

	noteMisfits(printer, &automationv1.ForecastSummary{DelayedCount: 3}, time.UTC)
	require.Empty(t, notes.String())

	noteMisfits(printer, &automationv1.ForecastSummary{MisfitCount: 5, Misfits: []*automationv1.ForecastRun{
		{DeviceId: "well-1", JobName: "north", Outcome: automationv1.ForecastOutcome_FORECAST_OUTCOME_LOST, ErrorCode: "EXPIRED", ErrorMessage: "no place was free"},
		{DeviceId: "well-2", StartsAt: &timestamppb.Timestamp{}, ClosedValves: durationpb.New(18*time.Minute + time.Millisecond)},
	}}, time.UTC)
	require.Regexp(t, `does not fit.*: 5.\n  well-1  north  lost: no place was free\n  well-2  on time; runs 18m against closed valves\n  and 3 more\n$`, notes.String())
}
