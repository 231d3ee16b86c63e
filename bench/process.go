package main

import (
	"github.com/prometheus/procfs"
)

// peakMemory is the most that the server has had resident, in megabytes. Only Linux tells.
func (s *server) peakMemory() (float64, error) {
	process, err := procfs.NewProc(s.command.Process.Pid)
	if err != nil {
		return 0, err
	}

	status, err := process.NewStatus()

	return float64(status.VmHWM) / megabyte, err
}
