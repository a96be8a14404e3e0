//go:build !linux

package fanout

func newChunk(size int) *chunk { return &chunk{data: make([]byte, size)} }
