package api

// A bundle is a tar archive of a draft's small files, which travel in one request.
const (
	MaxBundleSize  = 8 << 20 // bytes of files
	MaxBundleFiles = 1000
)

// Paths names some of a release's artifacts.
type Paths struct {
	Paths []string `json:"paths"`
}
