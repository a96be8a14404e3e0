//go:build unix

package durable

import "testing"

func TestAnEmptyMountPointIsToldFromADisk(t *testing.T) {
	expected := mountPoints([]byte("# /dev/sdc /mnt/old ext4\nUUID=1 / ext4 defaults\n\nnas:/m /mnt/nas/ nfs\n/dev/sdb /mnt/my\\040disk ext4\n/dev/sdd /srv ext4\n"))
	mounted := mountPoints([]byte("/dev/sdd /srv ext4 rw 0 0\ntmpfs /mnt/nas/inner tmpfs rw 0 0\n"))
	for dir, want := range map[string]string{
		"/mnt/nas":         "/mnt/nas",
		"/mnt/nas/models":  "/mnt/nas",
		"/mnt/my disk/a":   "/mnt/my disk",
		"/mnt/nas/inner/a": "",
		"/mnt/nasty":       "",
		"/mnt/old":         "",
		"/srv/models":      "",
	} {
		if got := firstUnmounted(dir, expected, mounted); got != want {
			t.Errorf("%s: got %q, want %q", dir, got, want)
		}
	}
}
