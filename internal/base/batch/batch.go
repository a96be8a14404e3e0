// Package batch groups small files, so that many can share a request, a flush or a transaction.
package batch

const (
	// Small is the size up to which a file is held in memory, and sent again rather than resumed.
	Small = 256 << 10

	maxSize  = 8 << 20
	maxFiles = 500
	// minFiles is how many small files it takes for batches to be worth their while.
	minFiles = 16
)

// Split returns the files that are best handled alone, and the others in batches. Both keep their order.
func Split[File any](files []File, sizeOf func(File) int64) (alone []File, batches [][]File) {
	var room int64
	for _, f := range files {
		size := sizeOf(f)
		if size > Small {
			alone = append(alone, f)
			continue
		}
		if len(batches) == 0 || size > room || len(batches[len(batches)-1]) == maxFiles {
			batches = append(batches, nil)
			room = maxSize
		}
		batches[len(batches)-1] = append(batches[len(batches)-1], f)
		room -= size
	}
	if len(files)-len(alone) < minFiles {
		return files, nil
	}
	return alone, batches
}
