package kafka_test

import (
	"net"
	"sync"
)

// faultyListener can drop its connections, and then hang up on new ones or leave them unanswered.
type faultyListener struct {
	net.Listener

	mutex     sync.Mutex
	conns     []net.Conn
	down      bool
	hung      chan struct{}
	connected int
}

func (l *faultyListener) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	if err != nil {
		return nil, err
	}

	l.mutex.Lock()
	defer l.mutex.Unlock()

	l.conns = append(l.conns, conn)
	l.connected++

	if l.down {
		conn.Close()
	}

	if l.hung != nil {
		return hungConn{Conn: conn, until: l.hung}, nil
	}

	return conn, nil
}

func (l *faultyListener) fail(hang bool) {
	l.mutex.Lock()
	defer l.mutex.Unlock()

	if l.down = !hang; hang {
		l.hung = make(chan struct{})
	}

	for _, conn := range l.conns {
		conn.Close()
	}
}

func (l *faultyListener) repair() {
	l.mutex.Lock()
	defer l.mutex.Unlock()

	if l.hung != nil {
		close(l.hung)
	}

	l.down, l.hung = false, nil
}

func (l *faultyListener) connections() int {
	l.mutex.Lock()
	defer l.mutex.Unlock()

	return l.connected
}

type hungConn struct {
	net.Conn

	until chan struct{}
}

func (c hungConn) Read(into []byte) (int, error) {
	<-c.until

	return c.Conn.Read(into)
}
