package durable

import "golang.org/x/sys/windows"

// Free returns how many bytes can still be written under dir.
func Free(dir string) (int64, error) {
	var free uint64
	err := windows.GetDiskFreeSpaceEx(windows.StringToUTF16Ptr(dir), &free, nil, nil)
	return int64(free), err
}
