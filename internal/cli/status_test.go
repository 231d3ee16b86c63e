package cli

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestStatusShowsOnlyWhatHasBeenMeasured(t *testing.T) {
	s := newShell(t)

	fresh := s.mustRun("status").stdout
	require.Regexp(t, `Leader: +none\n`, fresh)
	require.NotContains(t, fresh, "Success")

	s.mustRun("run send --device pump-1 --command PUMP_STOP")
	s.Dispatch()
	s.reportResult(1, nil)
	require.NoError(t, s.Replica.Automation.FlushRollups(t.Context()))

	measured := s.mustRun("status").stdout
	require.Contains(t, measured, "1 acked, 0 faulted and 0 withdrawn")
	require.Regexp(t, `Success: +100.00%\n`, measured)
}
