package folder

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// unmountedAbove returns a folder at or above dir on which the system's table of
// disks expects one, and none is mounted. It returns "" if there is none, or
// if the system has no such tables.
func unmountedAbove(dir string) string {
	expected, _ := os.ReadFile("/etc/fstab")
	mounted, err := os.ReadFile("/proc/self/mounts")
	if err != nil {
		return ""
	}
	if target, err := filepath.EvalSymlinks(dir); err == nil {
		dir = target
	}
	return firstUnmounted(dir, mountPoints(expected), mountPoints(mounted))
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
