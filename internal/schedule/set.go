package schedule

import "math/bits"

// A set holds numbers from 0 to 63, one bit each.
type set uint64

func (s *set) add(number int) {
	*s |= 1 << number
}

func (s set) has(number int) bool {
	return s&(1<<number) != 0
}

func (s set) size() int {
	return bits.OnesCount64(uint64(s))
}

func (s set) below(limit int) set {
	return s & (1<<limit - 1)
}

// at returns the member that has index members below it.
func (s set) at(index int) int {
	for range index {
		s &= s - 1
	}

	return bits.TrailingZeros64(uint64(s))
}
