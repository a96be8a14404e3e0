//go:build !purego

package nearest

import "golang.org/x/sys/cpu"

func fastest() kernel {
	if cpu.X86.HasAVX2 && cpu.X86.HasFMA {
		return avx2
	}
	return portable
}

//go:noescape
func avx2(rows, panels []float32, rowFloors *[tileRows]float32, columnFloors []float32, t *tile) (passed int)
