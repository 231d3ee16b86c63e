//go:build unix

package builtin

import (
	"io/fs"
	"os"
	"syscall"
)

func processAttributes(account *account) *syscall.SysProcAttr {
	// In a group of its own PostgreSQL misses the terminal's Ctrl-C, and stays up while Dakik drains.
	attributes := &syscall.SysProcAttr{Setpgid: true}
	dieWithParent(attributes)

	if account != nil {
		attributes.Credential = &syscall.Credential{Uid: uint32(account.uid), Gid: privateGroup}
	}

	return attributes
}

// interrupt asks for a fast shutdown. It can only fail if the process has already exited.
func (installation) interrupt(pid int) { _ = syscall.Kill(pid, syscall.SIGINT) }

// lockForChildren tries to take a lock that lasts until every process that inherits file has closed it.
func lockForChildren(file *os.File) bool {
	return syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB) == nil
}

func owner(info fs.FileInfo) int { return int(info.Sys().(*syscall.Stat_t).Uid) }
