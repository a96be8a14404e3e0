package release

// Training is what a fastText model records of how it was made. The learning
// rate, the seed and the number of threads are not recorded.
type Training struct {
	Version      int32   `json:"version"` // of the file's format
	Model        string  `json:"model"`
	Loss         string  `json:"loss"`
	Epochs       int32   `json:"epochs"`
	Window       int32   `json:"window"`
	MinCount     int32   `json:"min_count"`
	Negatives    int32   `json:"negatives"`
	WordNgrams   int32   `json:"word_ngrams"`
	Buckets      int32   `json:"buckets"`
	MinN         int32   `json:"minn"`
	MaxN         int32   `json:"maxn"`
	LRUpdateRate int32   `json:"lr_update_rate"`
	Sampling     float32 `json:"sampling"`
	Tokens       int64   `json:"tokens"` // in the corpus
	Labels       int32   `json:"labels,omitempty"`
}
