package nearest

import "math/bits"

// A tile's products fill twelve of AVX2's sixteen registers.
const (
	tileRows    = 6
	tileColumns = 16
)

// A tile holds the cosines between some rows and the vectors of one panel.
// The assembly knows its layout.
type tile struct {
	cosines [tileRows][tileColumns]float32
	reached [tileRows]uint16 // a bit for each cosine that reached a floor
}

// hits yields the row and column of each cosine that reached a floor.
func (t *tile) hits(yield func(row, column int) bool) {
	for row, mask := range t.reached {
		for ; mask != 0; mask &= mask - 1 {
			if !yield(row, bits.TrailingZeros16(mask)) {
				return
			}
		}
	}
}

// pack lays vectors out as panels of tileColumns, each dimension by dimension.
func pack(vectors []float32, dim int) []float32 {
	panels := make([]float32, len(vectors))
	for i := range len(vectors) / dim {
		panel := panels[i/tileColumns*tileColumns*dim:]
		for d, x := range vectors[i*dim:][:dim] {
			panel[d*tileColumns+i%tileColumns] = x
		}
	}
	return panels
}

// A kernel multiplies tileRows rows by one panel after another, until some
// cosine reaches the floor of its row or of its column. It returns the number
// of panels before that one, whose tile it leaves in t.
type kernel func(rows, panels []float32, rowFloors *[tileRows]float32, columnFloors []float32, t *tile) (passed int)

func portable(rows, panels []float32, rowFloors *[tileRows]float32, columnFloors []float32, t *tile) (passed int) {
	dim := len(rows) / tileRows
	for ; passed*tileColumns < len(columnFloors); passed++ {
		panel := panels[passed*tileColumns*dim:]
		t.reached = [tileRows]uint16{}
		for r := range tileRows {
			for c := 0; c < tileColumns; c += 8 {
				*(*[8]float32)(t.cosines[r][c:]) = eightProducts(rows[r*dim:][:dim], panel[c:])
			}
			for c, cosine := range t.cosines[r] {
				if cosine >= rowFloors[r] || cosine >= columnFloors[passed*tileColumns+c] {
					t.reached[r] |= 1 << c
				}
			}
		}
		if t.reached != [tileRows]uint16{} {
			break
		}
	}
	return passed
}

// eightProducts names its sums one by one, since the compiler keeps no array in registers.
func eightProducts(row, panel []float32) [8]float32 {
	var s0, s1, s2, s3, s4, s5, s6, s7 float32
	for d, x := range row {
		p := (*[8]float32)(panel[d*tileColumns:])
		s0, s1, s2, s3 = s0+x*p[0], s1+x*p[1], s2+x*p[2], s3+x*p[3]
		s4, s5, s6, s7 = s4+x*p[4], s5+x*p[5], s6+x*p[6], s7+x*p[7]
	}
	return [8]float32{s0, s1, s2, s3, s4, s5, s6, s7}
}
