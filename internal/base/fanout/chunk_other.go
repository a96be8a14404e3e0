//go:build !linux

package fanout

func newChunk() *chunk { return &chunk{data: make([]byte, chunkSize)} }
