package dakiktest

import (
	"time"

	"github.com/stretchr/testify/require"
)

// Deliver does the leader's passes over the alerts and the subscriptions, and returns once what was due has been tried and recorded.
func (s *Server) Deliver() {
	s.tb.Helper()

	require.NoError(s.tb, s.Replica.Alerts.Refresh(s.tb.Context()))

	for range 2 {
		_, err := s.Replica.Subscriptions.Pass(s.tb.Context())
		require.NoError(s.tb, err)

		s.Replica.Subscriptions.Wait()
	}
}

// DeliverAfter has the leader notice what is new, moves the clock, and delivers. After 15 s any opening or resolution is due.
func (s *Server) DeliverAfter(wait time.Duration) {
	s.tb.Helper()

	s.Deliver()
	s.Advance(wait)
	s.Deliver()
}
