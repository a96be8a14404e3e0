package api

// A bundle is a tar archive of a draft's small files, which travel in one request.
const (
	SmallFile      = 256 << 10 // bytes; a larger file is better sent alone, where it can resume
	MaxBundleSize  = 16 << 20  // bytes of files
	MaxBundleFiles = 1000
)
