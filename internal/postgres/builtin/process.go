package builtin

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"time"
)

// process is one run of a PostgreSQL program.
type process struct {
	pid      int
	programs installation
	log      *log

	done chan struct{}
	err  error // set before done is closed
}

// spawn starts a program on a data directory. Only stop, or Dakik's death, ends it early.
func (c cluster) spawn(dataDirectory, input, program string, arguments ...string) (*process, error) {
	p := &process{programs: c.programs, log: newLog(c.logger), done: make(chan struct{})}

	command := c.programs.command(context.Background(), c.account, program, arguments...)
	command.Stdin = strings.NewReader(input)
	command.Stderr = p.log
	// The backends of a killed server can hold its output open.
	command.WaitDelay = time.Second

	if runtime.GOOS != "windows" {
		command.ExtraFiles = []*os.File{c.folder.pidFile}
	}

	if usesDescriptor() {
		directory, err := os.Open(dataDirectory)
		if err != nil {
			return nil, err
		}
		defer directory.Close()

		// Extra files are numbered from 3.
		dataDirectory = fmt.Sprintf("%s/%d", descriptors, 3+len(command.ExtraFiles))
		command.ExtraFiles = append(command.ExtraFiles, directory)
	} else if closed := c.account.closedFolder(dataDirectory); closed != "" {
		return nil, fmt.Errorf("%s; choose a --data-dir elsewhere, such as /var/lib/dakik, or run Dakik as an ordinary user", closed)
	}

	command.Env = append(command.Env, "PGDATA="+dataDirectory)

	started := make(chan error)
	go p.supervise(command, program, started)

	if err := <-started; err != nil {
		return nil, fmt.Errorf("start %s: %w", program, err)
	}

	return p, nil
}

func (p *process) supervise(command *exec.Cmd, program string, started chan<- error) {
	// Linux sends the parent-death signal when the forking thread ends, even if the process lives on.
	// Holding the thread keeps other goroutines from locking it and taking it down with them.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()

	if err := command.Start(); err != nil {
		started <- err

		return
	}

	p.pid = command.Process.Pid
	started <- nil

	if err := command.Wait(); err != nil && !errors.Is(err, exec.ErrWaitDelay) {
		p.err = fmt.Errorf("%s failed (%w); its log ends:\n%s", program, err, p.log.tail())
	}

	close(p.done)
}

// stop asks for a fast shutdown and waits for it.
func (p *process) stop() error {
	select {
	case <-p.done:
	default:
		p.programs.interrupt(p.pid)
		<-p.done
	}

	return p.err
}

// command prepares one of the installation's programs to run as the account.
func (i installation) command(ctx context.Context, account *account, program string, arguments ...string) *exec.Cmd {
	command := exec.CommandContext(ctx, i.program(program), arguments...)
	command.SysProcAttr = processAttributes(account)
	// Dakik's own working directory may be closed to the account.
	command.Dir = i.dir

	// Passing on only what a program needs to load keeps out PG* variables, the locale and Dakik's secrets.
	command.Env = []string{"LC_ALL=C", "TZ=UTC"}

	for _, name := range []string{"PATH", "LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH", "LOCALE_ARCHIVE", "COMSPEC"} {
		if value, ok := os.LookupEnv(name); ok {
			command.Env = append(command.Env, name+"="+value)
		}
	}

	return command
}
