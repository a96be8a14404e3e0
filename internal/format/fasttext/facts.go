package fasttext

import (
	"fmt"
	"slices"

	"github.com/ingeotec/acervo/internal/check"
	"github.com/ingeotec/acervo/internal/release"
)

// Facts are those of a .bin or a .vec.
type Facts struct {
	Words    int64     `json:"words,omitempty"`
	Dim      int       `json:"dim,omitempty"`
	Training *Training `json:"training,omitempty"` // only of a .bin
}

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

func trainingOf(h Header) *Training {
	return &Training{
		Version: h.Version, Model: h.Architecture.String(), Loss: h.Loss.String(), Epochs: h.Epochs, Window: h.Window,
		MinCount: h.MinCount, Negatives: h.Negatives, WordNgrams: h.WordNgrams, Buckets: h.Buckets, MinN: h.MinN, MaxN: h.MaxN,
		LRUpdateRate: h.LRUpdateRate, Sampling: float32(h.Sampling), Tokens: h.Tokens, Labels: h.Labels,
	}
}

func summarize(raw release.Facts) []string {
	facts := release.FactsAs[Facts](raw)
	return slices.Concat(check.Counted(facts.Words, "word"), check.Counted(int64(facts.Dim), "dimension"))
}

func describeBin(a release.Artifact, _ []release.Artifact) check.Description {
	return release.FactsAs[Facts](a.Facts).describe()
}

// describeVec takes the training from the .bin beside it, since a .vec does not record that.
func describeVec(a release.Artifact, all []release.Artifact) check.Description {
	facts := release.FactsAs[Facts](a.Facts)
	for _, other := range all {
		if facts.Training == nil && other.Region == a.Region && other.Variant == a.Variant {
			facts.Training = release.FactsAs[Facts](other.Facts).Training
		}
	}
	return facts.describe()
}

func (f Facts) describe() check.Description {
	var model check.Rows
	model.Count("dimensions", int64(f.Dim))
	model.Count("words", f.Words)
	if f.Training == nil {
		return check.Description{Model: model}
	}
	return check.Description{Model: model, HyperParameters: f.Training.options()}
}

// options names the settings as fastText's command line does.
func (t *Training) options() check.Rows {
	var rows check.Rows
	add := func(option string, value any) { rows.Add(option, fmt.Sprint(value)) }
	add("model", t.Model)
	add("loss", t.Loss)
	add("epoch", t.Epochs)
	add("ws", t.Window)
	add("minCount", t.MinCount)
	add("neg", t.Negatives)
	add("wordNgrams", t.WordNgrams)
	add("bucket", t.Buckets)
	add("minn", t.MinN)
	add("maxn", t.MaxN)
	add("t", t.Sampling)
	rows.Count("tokens trained on", t.Tokens)
	return rows
}
