package builtin

import "syscall"

// parentDeathSignal asks for a fast shutdown. Tests clear it to leave an orphan, as other systems do.
var parentDeathSignal = syscall.SIGINT

func dieWithParent(attributes *syscall.SysProcAttr) { attributes.Pdeathsig = parentDeathSignal }
