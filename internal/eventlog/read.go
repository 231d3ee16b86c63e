package eventlog

import "context"

// Read is one step of Follow, for a reader that must not wait. At the end of the log, reached is cursor.
func (l *Log) Read(ctx context.Context, cursor int64, wanted func(*Entry) bool) (entries []*Entry, reached int64, err error) {
	packs, err := l.after(ctx, cursor)
	if err != nil {
		return nil, cursor, err
	}

	entries, reached = pick(packs, cursor, wanted)

	return entries, reached, nil
}
