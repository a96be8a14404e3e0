package fanout

import (
	"runtime"
	"unsafe"

	"golang.org/x/sys/unix"
)

// newChunk asks for huge pages, which a disk takes in a single request. From
// scattered small pages, direct writes run at half the speed.
func newChunk(size int) *chunk {
	const hugePage = 2 << 20
	memory, err := unix.Mmap(-1, 0, size+hugePage, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANONYMOUS)
	if err != nil {
		panic("out of memory: " + err.Error())
	}
	skip := int(-uintptr(unsafe.Pointer(&memory[0])) % hugePage)
	c := &chunk{data: memory[skip : skip+size : skip+size]}
	_ = unix.Madvise(c.data, unix.MADV_HUGEPAGE)
	runtime.AddCleanup(c, func(memory []byte) { _ = unix.Munmap(memory) }, memory)
	return c
}
