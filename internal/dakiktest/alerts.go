package dakiktest

import (
	"github.com/stretchr/testify/require"

	adminv1 "github.com/dakik-dev/dakik/gen/dakik/admin/v1"
	"github.com/dakik-dev/dakik/internal/list"
)

// OpenAlerts does the leader's pass over the alerts, and returns the open ones of a kind, or of any if that is unspecified.
func (s *Server) OpenAlerts(kind adminv1.AlertKind) []*adminv1.Alert {
	s.tb.Helper()

	require.NoError(s.tb, s.Replica.Alerts.Refresh(s.tb.Context()))

	listed, err := s.Admin.ListAlerts(s.tb.Context(), &adminv1.ListAlertsRequest{Kind: kind})
	require.NoError(s.tb, err)

	return listed.GetAlerts()
}

// RequireAlerts is OpenAlerts, which must have those summaries.
func (s *Server) RequireAlerts(kind adminv1.AlertKind, summaries ...string) []*adminv1.Alert {
	s.tb.Helper()

	open := s.OpenAlerts(kind)
	require.ElementsMatch(s.tb, summaries, list.Map(open, (*adminv1.Alert).GetSummary))

	return open
}

// Acknowledge acknowledges all of an alert.
func (s *Server) Acknowledge(open *adminv1.Alert) {
	s.tb.Helper()

	_, err := s.Admin.AcknowledgeAlert(s.tb.Context(), &adminv1.AcknowledgeAlertRequest{Id: open.GetId()})
	require.NoError(s.tb, err)
}
