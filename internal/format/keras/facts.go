package keras

import (
	"slices"
	"strings"

	"github.com/ingeotec/acervo/internal/check"
	"github.com/ingeotec/acervo/internal/format/tensor"
	"github.com/ingeotec/acervo/internal/release"
)

// Facts are those of a Keras model.
type Facts struct {
	Dim int `json:"dim,omitempty"` // the width of a BILMA model
	tensor.Facts
	Network *Network `json:"network,omitempty"`
}

// A Network describes a Keras model.
type Network struct {
	Keras           string `json:"keras,omitempty"` // the version that saved it
	Layers          int    `json:"layers"`
	WeightsOnly     bool   `json:"weights_only,omitempty"`
	OptimizerValues int64  `json:"optimizer_values,omitempty"`

	// Of a BILMA model.
	CustomClasses []string `json:"custom_classes,omitempty"` // which loading it needs
	EmbeddingRows int64    `json:"embedding_rows,omitempty"`
	Blocks        int64    `json:"blocks,omitempty"`
	Heads         int64    `json:"heads,omitempty"`
	FeedForward   int64    `json:"feed_forward,omitempty"`
	Length        int64    `json:"length,omitempty"`
	Classes       int64    `json:"classes,omitempty"` // of a classifier
}

func (f *Facts) setBILMA(b *BILMA) {
	f.Dim = int(b.Width)
	n := f.Network
	n.EmbeddingRows = b.Rows
	n.Blocks = b.Blocks
	n.Heads = b.Heads
	n.FeedForward = b.FeedForward
	n.Length = b.Length
	n.Classes = b.Classes
	if !n.WeightsOnly {
		n.CustomClasses = []string{"Encoder", "EncoderBlock"}
	}
}

func summarize(raw release.Facts) []string {
	facts := release.FactsAs[Facts](raw)
	return slices.Concat(check.Counted(int64(facts.Dim), "dimension"), check.Counted(facts.Parameters, "parameter"))
}

func describe(a release.Artifact, _ []release.Artifact) check.Description {
	facts := release.FactsAs[Facts](a.Facts)
	var rows check.Rows
	rows.Count("dimensions", int64(facts.Dim))
	rows = append(rows, facts.Rows()...)
	if n := facts.Network; n != nil {
		rows.Count("rows of the embedding", n.EmbeddingRows)
		rows.Count("encoder blocks", n.Blocks)
		rows.Count("attention heads", n.Heads)
		rows.Count("feed-forward width", n.FeedForward)
		rows.Count("sequence length", n.Length)
		rows.Count("classes", n.Classes)
		rows.Add("saved by Keras", n.Keras)
		rows.Add("custom objects that Keras needs to load it", strings.Join(n.CustomClasses, ", "))
	}
	return check.Description{Model: rows}
}
