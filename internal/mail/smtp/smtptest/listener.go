package smtptest

import (
	"net"
	"sync"
)

// listener keeps track of its connections, so that a test can count and cut them.
type listener struct {
	net.Listener

	mutex    sync.Mutex
	down     bool
	accepted int
	open     map[net.Conn]struct{}
}

func (l *listener) Accept() (net.Conn, error) {
	for {
		conn, err := l.Listener.Accept()
		if err != nil {
			return nil, err
		}

		if l.admit(conn) {
			return &trackedConn{Conn: conn, listener: l}, nil
		}

		_ = conn.Close()
	}
}

func (l *listener) admit(conn net.Conn) bool {
	l.mutex.Lock()
	defer l.mutex.Unlock()

	if !l.down {
		l.accepted++
		l.open[conn] = struct{}{}
	}

	return !l.down
}

type trackedConn struct {
	net.Conn

	listener *listener
}

func (t *trackedConn) Close() error {
	t.listener.mutex.Lock()
	defer t.listener.mutex.Unlock()

	delete(t.listener.open, t.Conn)

	return t.Conn.Close()
}

// Connections counts the connections that have been let in since the start.
func (s *Server) Connections() int {
	s.listener.mutex.Lock()
	defer s.listener.mutex.Unlock()

	return s.listener.accepted
}

// Open counts the connections that the server has not yet seen end.
func (s *Server) Open() int {
	s.listener.mutex.Lock()
	defer s.listener.mutex.Unlock()

	return len(s.listener.open)
}

// HangUp cuts every open connection.
func (s *Server) HangUp() {
	s.listener.mutex.Lock()
	defer s.listener.mutex.Unlock()

	for conn := range s.listener.open {
		_ = conn.Close()
	}

	clear(s.listener.open)
}

// SetDown cuts the open connections, and new ones before the greeting. The port stays taken, so that the server can
// come back on it.
func (s *Server) SetDown(down bool) {
	s.listener.mutex.Lock()
	s.listener.down = down
	s.listener.mutex.Unlock()

	if down {
		s.HangUp()
	}
}
