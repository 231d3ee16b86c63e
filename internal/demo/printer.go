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

// printer prints lines in columns, for tasks that run at the same time.
type printer struct {
	mutex sync.Mutex
	out   io.Writer
}

func (p *printer) print(entry line) {
	p.mutex.Lock()
	defer p.mutex.Unlock()

	p.write(entry)
}

// doAndPrint does something and prints its line. Others wait meanwhile, so that no effect is printed before its cause.
func (p *printer) doAndPrint(do func() (line, error)) error {
	p.mutex.Lock()
	defer p.mutex.Unlock()

	entry, err := do()
	if err != nil {
		return err
	}

	p.write(entry)

	return nil
}

func (p *printer) write(entry line) {
	fmt.Fprintf(p.out, "%s  %-10s  %-10s  %s\n", time.Now().Format("15:04:05.000"), entry.subject, entry.verb, entry.detail)
}
