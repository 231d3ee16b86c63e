//go:build unix && !linux

package builtin

import "syscall"

// dieWithParent has no means here; awaitPredecessor stops the orphan at the next start.
func dieWithParent(*syscall.SysProcAttr) {}
