package exclusion

// Standing is what decides whether an exclusion can be taken back.
type Standing struct {
	Reason                  Reason
	Erased                  bool
	DayCancelled, DayPassed bool
	// DayLostWrites says that the person may have been put back and mailed in the time that the database lost.
	DayLostWrites bool
}

// Includable reports whether the person may be put back, once the cause has gone. Only the reasons that can come of
// somebody's mistake, and leave a usable address, allow it.
func (s Standing) Includable() bool {
	return (s.Reason == Blocklisted || s.Reason == Removed || s.Reason == Manual) && !s.Erased && !s.DayCancelled && !s.DayPassed && !s.DayLostWrites
}
