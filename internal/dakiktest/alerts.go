package dakiktest

import (
	"github.com/stretchr/testify/require"

	adminv1 "github.com/dakik-dev/dakik/gen/dakik/admin/v1"
)

// OpenAlerts does the leader's pass over the alerts, and returns the open ones of a kind, or of any if that is unspecified.
func (s *Server) OpenAlerts(kind adminv1.AlertKind) []*adminv1.Alert {
	s.tb.Helper()

	require.NoError(s.tb, s.Replica.Alerts.Refresh(s.tb.Context()))

	listed, err := s.Admin.ListAlerts(s.tb.Context(), &adminv1.ListAlertsRequest{Kind: kind})
	require.NoError(s.tb, err)

	return listed.GetAlerts()
}
