package automation

import "context"

// RenewStreamsOnce is one round of RenewStreams.
func (s *Service) RenewStreamsOnce(ctx context.Context) error {
	return s.streams.renew(ctx)
}
