package cli

import "github.com/ingeotec/acervo/internal/base/words"

// bothSizes gives the size of some files, and what they took on the way if packing saved anything.
func bothSizes(plain, transferred int64) string {
	size, packed := words.Bytes(plain), words.Bytes(transferred)
	if transferred >= plain || packed == size {
		return size
	}
	return size + ", packed into " + packed
}
