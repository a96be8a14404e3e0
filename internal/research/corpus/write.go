package corpus

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"maps"
	"path"
	"runtime"
	"slices"
	"strings"

	"github.com/klauspost/compress/gzip"
	"golang.org/x/sync/errgroup"

	"github.com/ingeotec/acervo/internal/base/digest"
	"github.com/ingeotec/acervo/internal/base/durable"
	"github.com/ingeotec/acervo/internal/format/corpusstats"
	"github.com/ingeotec/acervo/internal/format/emojis"
	"github.com/ingeotec/acervo/internal/format/sample"
	"github.com/ingeotec/acervo/internal/format/token"
	"github.com/ingeotec/acervo/internal/format/vocabulary"
	"github.com/ingeotec/acervo/internal/release/collection"
)

// pathOf returns where a release keeps a region's file of a format, or false
// if the collection has no cell for it.
func (w *builder) pathOf(format collection.Format, region string) (string, bool) {
	for _, kind := range w.Collection.Kinds {
		if kind.Format == format {
			return w.Collection.PathOf(collection.Cell{Region: region, Kind: kind.Name, Variant: kind.Forms()[0].Name})
		}
	}
	return "", false
}

func (w *builder) idsName(region string) string {
	if name, ok := w.pathOf(sample.SourceName, region); ok {
		return path.Base(name)
	}
	return "ids-" + region + ".tsv.gz"
}

// writeFile writes a file, in gzip if its name says so.
func writeFile(name string, write func(io.Writer) error) (digest.Ref, error) {
	hasher := digest.NewHasher()
	err := durable.Write(name, 0o644, func(file io.Writer) error {
		out := bufio.NewWriterSize(io.MultiWriter(file, hasher), 64<<10)
		if !strings.HasSuffix(name, ".gz") {
			if err := write(out); err != nil {
				return err
			}
			return out.Flush()
		}
		packed := gzip.NewWriter(out)
		if err := write(packed); err != nil {
			return err
		}
		if err := packed.Close(); err != nil {
			return err
		}
		return out.Flush()
	})
	return hasher.Ref(), err
}

// writeRows writes a region's full list of IDs and, if it is wanted, its
// training text, line for line. It returns the list's digest.
func (w *builder) writeRows(region string, messages iter.Seq[Message]) (list digest.Ref, err error) {
	both := func(text io.Writer) error {
		var textErr error
		list, err = writeFile(w.ids.path(w.idsName(region)), func(out io.Writer) error {
			return sample.Write(out, func(yield func(int64) bool) {
				for m := range messages {
					if _, textErr = text.Write(m.Line); textErr == nil {
						_, textErr = io.WriteString(text, "\n")
					}
					if textErr != nil || !yield(m.ID) {
						return
					}
				}
			})
		})
		return errors.Join(err, textErr)
	}
	if w.messages == nil {
		err = both(io.Discard)
	} else {
		_, err = writeFile(w.messages.path(region+".txt"), both)
	}
	return list, err
}

// writeTables writes the rest of the output, on every core.
func (w *builder) writeTables(ctx context.Context, stats *corpusstats.Stats) error {
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	put := func(format collection.Format, region string, write func(io.Writer) error) {
		if name, ok := w.pathOf(format, region); ok && ctx.Err() == nil {
			group.Go(func() error {
				_, err := writeFile(w.out.path(name), write)
				return err
			})
		}
	}
	putVocabulary := func(region string, v Vocabulary) {
		if len(v.Entries) > 0 {
			put(vocabulary.Name, region, func(out io.Writer) error {
				return vocabulary.Write(out, slices.Values(v.rows()), region == collection.All)
			})
		}
	}

	vocabularies := map[string]Vocabulary{}
	for code, r := range w.regions {
		vocabularies[code] = r.vocabulary
	}
	putVocabulary(collection.All, Merge(vocabularies))
	for code, r := range w.regions {
		putVocabulary(code, r.vocabulary)
		slices.Sort(r.sample)
		if len(r.sample) > 0 {
			put(sample.Name, code, func(out io.Writer) error { return sample.Write(out, slices.Values(r.sample)) })
		}
	}
	if counts := countEmojis(vocabularies); len(counts) > 0 {
		put(emojis.Name, "", counts.write)
	}
	put(corpusstats.Name, "", stats.Write)
	return cmp.Or(group.Wait(), ctx.Err())
}

type emojiCounts map[emojiInRegion]int64

type emojiInRegion struct {
	emoji  rune
	region string
}

// countEmojis adds a token's documents to each emoji in it. That is the
// original's figure, and no true count: a tweet with "😀" and "😀ya" counts twice.
func countEmojis(vocabularies map[string]Vocabulary) emojiCounts {
	counts := emojiCounts{}
	for region, v := range vocabularies {
		for word, e := range v.Entries {
			for _, c := range word {
				if token.IsEmoji(c) {
					counts[emojiInRegion{c, region}] += e.Documents
				}
			}
		}
	}
	return counts
}

func (counts emojiCounts) write(out io.Writer) error {
	table := []byte("emoji\tcountry_code\tndocs\n")
	for _, key := range slices.SortedFunc(maps.Keys(counts), func(a, b emojiInRegion) int {
		return cmp.Or(cmp.Compare(a.emoji, b.emoji), cmp.Compare(a.region, b.region))
	}) {
		table = fmt.Appendf(table, "%c\t%s\t%d\n", key.emoji, key.region, counts[key])
	}
	_, err := out.Write(table)
	return err
}
