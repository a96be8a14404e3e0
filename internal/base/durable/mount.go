package durable

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ingeotec/acervo/internal/base/fault"
)

// Mounted returns a fault.Unavailable if the system's table of disks expects one at
// or above dir, and none is mounted there. A system with no such tables passes.
func Mounted(dir string) error {
	expected, _ := os.ReadFile("/etc/fstab")
	mounted, err := os.ReadFile("/proc/self/mounts")
	if err != nil {
		return nil
	}
	if target, err := filepath.EvalSymlinks(dir); err == nil {
		dir = target
	}
	if point := firstUnmounted(dir, mountPoints(expected), mountPoints(mounted)); point != "" {
		return fault.Unavailable.Errorf("no disk is mounted on %s, where /etc/fstab expects one; mount it", point)
	}
	return nil
}

// BareMountPoint reports whether dir is an empty folder among the system's mount
// points, with no disk mounted at or above it. That is how a disk that is mounted by hand looks while it is away.
func BareMountPoint(dir string) bool {
	return bareMountPoint(dir, "/mnt", "/media", "/run/media")
}

func bareMountPoint(dir string, mountFolders ...string) bool {
	mounted, err := os.ReadFile("/proc/self/mounts")
	if err != nil {
		return false
	}
	dir, err = filepath.EvalSymlinks(dir)
	if err != nil {
		return false
	}
	entries, err := os.ReadDir(dir)
	return err == nil && len(entries) == 0 && firstUnmounted(dir, mountFolders, mountPoints(mounted)) != ""
}

// firstUnmounted climbs from dir to the disk that holds it.
func firstUnmounted(dir string, expected, mounted []string) string {
	for ; dir != filepath.Dir(dir) && !slices.Contains(mounted, dir); dir = filepath.Dir(dir) {
		if slices.Contains(expected, dir) {
			return dir
		}
	}
	return ""
}

// mountPoints reads the second column of a table in the format of fstab(5).
func mountPoints(table []byte) []string {
	var points []string
	for line := range strings.Lines(string(table)) {
		fields := strings.Fields(line)
		if len(fields) > 1 && !strings.HasPrefix(fields[0], "#") {
			points = append(points, filepath.Clean(strings.ReplaceAll(fields[1], `\040`, " ")))
		}
	}
	return points
}
