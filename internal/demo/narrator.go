package demo

import (
	"fmt"
	"io"
	"sync"
	"time"
)

// line is one thing that happened.
type line struct {
	subject, verb, detail string
}

// narrator prints lines in columns, for parts that run at the same time.
type narrator struct {
	mutex sync.Mutex
	out   io.Writer
}

func (n *narrator) say(told line) {
	n.mutex.Lock()
	defer n.mutex.Unlock()

	n.print(told)
}

// announce does something and says so. Others wait meanwhile, so that no effect is told before its cause.
func (n *narrator) announce(do func() (line, error)) error {
	n.mutex.Lock()
	defer n.mutex.Unlock()

	told, err := do()
	if err != nil {
		return err
	}

	n.print(told)

	return nil
}

func (n *narrator) print(told line) {
	fmt.Fprintf(n.out, "%s  %-10s  %-10s  %s\n", time.Now().Format("15:04:05.000"), told.subject, told.verb, told.detail)
}
