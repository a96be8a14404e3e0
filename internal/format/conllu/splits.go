package conllu

import (
	"cmp"
	"context"
	"strings"

	"github.com/cespare/xxhash/v2"

	"github.com/ingeotec/acervo/internal/check"
	"github.com/ingeotec/acervo/internal/format/bounded"
)

var ruleSharedSentence = check.WarningRule("conllu/shared-sentence", "A sentence stands in two splits of a region's treebank, such as train and test.",
	"keep it in one split, or scores on the other will be too high")

const (
	markCount = 8000
	// tellingWords is the length from which two sentences are not the same by chance.
	tellingWords = 8
)

// A mark stands for a sentence. It has a hash of its words and, if it is short, of its sent_id.
type mark struct {
	Hash uint64
	Line uint32
}

func (v *validator) sentence() mark {
	var hash xxhash.Digest
	hash.Reset()
	for _, word := range v.words {
		_, _ = hash.WriteString(word.cells[form]) // it never fails
		_, _ = hash.WriteString("\t")
	}
	for _, c := range v.comments {
		if name, value, _ := strings.Cut(c.text, "="); len(v.words) < tellingWords && strings.TrimSpace(name) == "sent_id" {
			_, _ = hash.WriteString(strings.TrimSpace(value))
		}
	}
	return mark{hash.Sum64(), uint32(v.rows[0].line)}
}

// A treebankSketch holds the sentences with the least hashes. Files that overlap share some.
type treebankSketch struct {
	Marks bounded.Packed[mark] `json:"marks"`
}

func newMarks() *bounded.Shortlist[mark] {
	return &bounded.Shortlist[mark]{Size: markCount, Compare: func(a, b mark) int {
		return cmp.Or(cmp.Compare(a.Hash, b.Hash), cmp.Compare(a.Line, b.Line))
	}}
}

// splitsAreDisjoint compares the variants of each kind and region.
func splitsAreDisjoint(ctx context.Context, s *check.Set) error {
	items := s.Of(Name)
	for i, it := range items {
		// Fresh items come first, so each pair with one is met once.
		for _, other := range items[i+1:] {
			if it.Fresh && it.Kind == other.Kind && it.Region == other.Region && it.Variant != other.Variant {
				if err := reportShared(ctx, it, other); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

func reportShared(ctx context.Context, it, other *check.Item) error {
	own, err := check.SketchOf[treebankSketch](ctx, it)
	if own == nil {
		return err
	}
	theirs, err := check.SketchOf[treebankSketch](ctx, other)
	if theirs == nil {
		return err
	}
	lines := map[uint64]uint32{}
	for _, sentence := range theirs.Marks {
		lines[sentence.Hash] = sentence.Line
	}
	for _, sentence := range own.Marks {
		if line, shared := lines[sentence.Hash]; shared {
			it.Add(ruleSharedSentence, int64(sentence.Line), "the sentence is also at line %d of %s", line, other.Path)
		}
	}
	return nil
}
