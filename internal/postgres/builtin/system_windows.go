package builtin

import (
	"context"
	"io/fs"
	"os"
	"strconv"
	"syscall"
)

func processAttributes(*account) *syscall.SysProcAttr {
	return &syscall.SysProcAttr{CreationFlags: syscall.CREATE_NEW_PROCESS_GROUP}
}

// interrupt asks for a fast shutdown through pg_ctl, since PostgreSQL emulates signals on Windows.
func (i installation) interrupt(pid int) {
	_ = i.command(context.Background(), nil, "pg_ctl", "kill", "INT", strconv.Itoa(pid)).Run()
}

// lockForChildren has nothing to take: locks are not inherited here, so the socket alone shows an orphan.
func lockForChildren(*os.File) bool { return true }

// owner leaves the question of ownership to the folder's access list.
func owner(fs.FileInfo) int { return os.Geteuid() }
