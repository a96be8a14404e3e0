package studies

import (
	"os/exec"

	"golang.org/x/sys/windows"
)

func startAtLowPriority(cmd *exec.Cmd) error {
	cmd.SysProcAttr = &windows.SysProcAttr{CreationFlags: windows.BELOW_NORMAL_PRIORITY_CLASS}
	return cmd.Start()
}
