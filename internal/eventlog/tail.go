package eventlog

import (
	"cmp"
	"slices"
	"sync"
	"time"
)

const (
	// tailBytes counts stored bytes. Those that a reader has decoded take several times as much.
	tailBytes = 4 << 20
	// tailAge is short, since a database that is restored, or fails over to a copy that lags, gives out positions again.
	tailAge = 3 * time.Second
	// maxTailWait is the most that another replica's events are delayed by waiting for this one's.
	maxTailWait = 20 * time.Millisecond
)

// tail holds the newest packs that this replica has written or read. It may have gaps.
type tail struct {
	mutex sync.Mutex
	// packs are in the order of the log.
	packs []*pack
	size  int
	// expected has a channel for each transaction that is about to bring packs. It is closed when that one ends.
	expected []chan struct{}
}

// expect announces a transaction's packs. Call settled once they have been kept, or will never be.
func (t *tail) expect() (settled func()) {
	t.mutex.Lock()
	defer t.mutex.Unlock()

	ended := make(chan struct{})
	t.expected = append(t.expected, ended)

	return func() {
		t.mutex.Lock()
		defer t.mutex.Unlock()

		t.expected = slices.DeleteFunc(t.expected, func(other chan struct{}) bool { return other == ended })

		close(ended)
	}
}

// await is after for packs that are known to be committed. On a busy machine a reader often hears of a commit before
// the writer does, so it gives the transactions that are under way a moment to bring them.
func (t *tail) await(cursor int64) []*pack {
	t.mutex.Lock()
	expected := slices.Clone(t.expected)
	t.mutex.Unlock()

	timeout := time.After(maxTailWait)

	for _, ended := range expected {
		if packs := t.after(cursor); len(packs) > 0 {
			return packs
		}

		select {
		case <-ended:
		case <-timeout:
			return t.after(cursor)
		}
	}

	return t.after(cursor)
}

func (t *tail) keep(packs []*pack) {
	t.mutex.Lock()
	defer t.mutex.Unlock()

	t.trim()

	for _, p := range packs {
		if index, found := t.search(p.last); !found {
			p.keptAt = time.Now()
			t.packs, t.size = slices.Insert(t.packs, index, p), t.size+p.size
		}
	}

	t.trim()
}

// after returns the packs of the next delivery, if it has them.
func (t *tail) after(cursor int64) []*pack {
	t.mutex.Lock()
	defer t.mutex.Unlock()

	t.trim()

	first, _ := t.search(cursor + 1)

	return slices.Clone(unbroken(t.packs[first:], cursor))
}

// search finds the first pack that ends at or after a position.
func (t *tail) search(position int64) (index int, endsThere bool) {
	return slices.BinarySearchFunc(t.packs, position, func(p *pack, position int64) int { return cmp.Compare(p.last, position) })
}

// trim drops the earliest packs, so a reader who is far behind displaces nothing that the others need.
func (t *tail) trim() {
	for len(t.packs) > 0 && (t.size > tailBytes || time.Since(t.packs[0].keptAt) > tailAge) {
		t.size -= t.packs[0].size
		t.packs[0], t.packs = nil, t.packs[1:]
	}
}
