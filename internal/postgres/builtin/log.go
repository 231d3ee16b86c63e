package builtin

import (
	"bytes"
	"log/slog"
	"strings"
	"sync"
)

const (
	tailLines   = 20
	longestLine = 2048
)

// log receives a program's output. It passes each line to the logger, and keeps only the last few.
type log struct {
	logger    *slog.Logger
	ready     chan struct{} // closed when the server first accepts connections
	markReady func()

	mutex   sync.Mutex
	partial []byte
	lines   []string
}

func newLog(logger *slog.Logger) *log {
	ready := make(chan struct{})

	return &log{logger: logger, ready: ready, markReady: sync.OnceFunc(func() { close(ready) })}
}

func (l *log) Write(output []byte) (int, error) {
	l.mutex.Lock()
	defer l.mutex.Unlock()

	for piece := range bytes.Lines(output) {
		room := longestLine - len(l.partial)
		l.partial = append(l.partial, piece[:min(len(piece), room)]...)

		if bytes.HasSuffix(piece, []byte("\n")) {
			l.record(strings.TrimSpace(string(l.partial)))
			l.partial = l.partial[:0]
		}
	}

	return len(output), nil
}

func (l *log) record(line string) {
	l.lines = append(l.lines, line)
	l.lines = l.lines[max(0, len(l.lines)-tailLines):]

	// PostgreSQL recovers from a backend's crash by itself, so nothing else would report one.
	if strings.HasPrefix(line, "PANIC:") || strings.Contains(line, "was terminated by") {
		l.logger.Warn("PostgreSQL crashed", "line", line)
	} else {
		l.logger.Debug("PostgreSQL log", "line", line)
	}

	if strings.HasSuffix(line, "database system is ready to accept connections") {
		l.markReady()
	}
}

func (l *log) tail() string {
	l.mutex.Lock()
	defer l.mutex.Unlock()

	return strings.TrimSpace(strings.Join(l.lines, "\n") + "\n" + string(l.partial))
}
