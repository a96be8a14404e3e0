//go:build unix

package studies

import (
	"fmt"
	"os"
	"os/exec"
	"syscall"
)

// niceness leaves a study about a tenth of a core that anything else wants.
const niceness = 10

// startAtLowPriority starts a process that yields the processor to others
// and, on Linux, is killed first when memory runs out. It runs even if neither can be set.
func startAtLowPriority(cmd *exec.Cmd) error {
	// Linux gives each thread its own priority; only a group's covers them all.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if err := cmd.Start(); err != nil {
		return err
	}
	_ = syscall.Setpriority(syscall.PRIO_PGRP, cmd.Process.Pid, niceness)
	_ = os.WriteFile(fmt.Sprintf("/proc/%d/oom_score_adj", cmd.Process.Pid), []byte("1000"), 0)
	return nil
}
