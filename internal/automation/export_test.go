package automation

// DefersResults reports whether results are being made to wait for a burst.
func (s *Service) DefersResults() bool {
	return s.dispatcher.DefersResults()
}
