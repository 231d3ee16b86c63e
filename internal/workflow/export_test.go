package workflow

// WaitingPolls counts the polls that have found no task, and wait for one.
func (s *Service) WaitingPolls() int32 {
	return s.waitingPolls.Load()
}
