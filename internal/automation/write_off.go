package automation

import "context"

// These are for a database that has gone back in time, while no replica serves it.

// WriteOffRuns ends every open run with its outcome unknown, and counts them.
func (s *Service) WriteOffRuns(ctx context.Context) (int32, error) {
	return s.dispatcher.WriteOffRuns(ctx)
}

// WriteOffOccurrences gives each job that is due one MISSED run, with its outcome unknown, for all its occurrences
// up to now, and counts those. Call it after WriteOffRuns.
func (s *Service) WriteOffOccurrences(ctx context.Context) (int64, error) {
	return s.dispatcher.WriteOffOccurrences(ctx)
}
