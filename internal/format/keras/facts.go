package release

// A Network describes a Keras model.
type Network struct {
	Keras           string `json:"keras,omitempty"` // the version that saved it
	Layers          int    `json:"layers"`
	WeightsOnly     bool   `json:"weights_only,omitempty"`
	OptimizerValues int64  `json:"optimizer_values,omitempty"`

	// Of a BILMA model, whose width is its Dim.
	CustomClasses []string `json:"custom_classes,omitempty"` // which loading it needs
	EmbeddingRows int64    `json:"embedding_rows,omitempty"`
	Blocks        int64    `json:"blocks,omitempty"`
	Heads         int64    `json:"heads,omitempty"`
	FeedForward   int64    `json:"feed_forward,omitempty"`
	Length        int64    `json:"length,omitempty"`
	Classes       int64    `json:"classes,omitempty"` // of a classifier
}
