package automation

// ShardOf lets a test put devices into one shard.
var ShardOf = shardOf

// BatchDevices is how many devices one pass takes.
const BatchDevices = batchDevices

// Rushing reports whether a burst's results are being put off.
func (s *Service) Rushing() bool {
	s.rush.mutex.Lock()
	defer s.rush.mutex.Unlock()

	return s.rush.over != nil
}
