package postgres

import (
	"fmt"
	"os"
	"syscall"
)

// Naming the folder by its open handle keeps the socket's path under the limit
// of 107 bytes, and lets the server's account in below folders that only root
// may enter.

// reach is the folder's path for the daemon.
func reach(handle *os.File) string { return fmt.Sprintf("/proc/%d/fd/%d", os.Getpid(), handle.Fd()) }

// inherited is the folder's path for the server.
func inherited(string) string { return "/proc/self/fd/3" }

func endWithParent(attributes *syscall.SysProcAttr) { attributes.Pdeathsig = syscall.SIGINT }
