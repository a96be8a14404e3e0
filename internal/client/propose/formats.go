package propose

import (
	"bytes"
	"errors"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ingeotec/acervo/internal/check"
	"github.com/ingeotec/acervo/internal/format/fasttext"
	"github.com/ingeotec/acervo/internal/format/sample"
	"github.com/ingeotec/acervo/internal/format/table"
	"github.com/ingeotec/acervo/internal/release"
	"github.com/ingeotec/acervo/internal/release/collection"
)

// formatOf goes by a file's extension, and by its first bytes where that leaves a doubt.
func formatOf(name string) (collection.Format, error) {
	base := cellKey(filepath.Base(name))
	head, err := headOf(name)
	if err != nil {
		return "", err
	}
	switch extension := filepath.Ext(base); {
	case strings.HasSuffix(base, ".card.md"):
		return collection.Card, nil
	case base == "corpus.json":
		return collection.CorpusStats, nil
	case extension == ".vec":
		return collection.FastTextVec, nil
	case extension == ".h5":
		return collection.Keras, nil
	case extension == ".safetensors":
		return collection.Safetensors, nil
	case extension == ".conllu":
		return collection.CoNLLU, nil
	case extension == ".bin" && isFastText(head):
		return collection.FastTextBin, nil
	case extension == ".txt" && bytes.HasPrefix(head, []byte("[PAD]")) && bytes.Contains(head, []byte("[START]")):
		return collection.WordPiece, nil
	case slices.Contains([]string{".tsv", ".csv", ".json", ".jsonl"}, extension):
		return tableFormat(base, head)
	}
	return collection.Bytes, nil
}

func isFastText(head []byte) bool {
	_, err := fasttext.NewBinReader(bytes.NewReader(head), math.MaxInt64)
	return err == nil
}

// headOf returns the first text of a file. That it may be damaged is for check to say.
func headOf(name string) ([]byte, error) {
	if info, err := os.Stat(name); err != nil || !info.Mode().IsRegular() {
		return nil, errors.New("it is not a regular file")
	}
	f, err := os.Open(name)
	if err != nil {
		return nil, errors.Unwrap(err)
	}
	defer f.Close()
	head, _ := io.ReadAll(io.LimitReader(table.Text(f), 16<<10))
	return head, nil
}

func tableFormat(name string, head []byte) (collection.Format, error) {
	// Proposed as bytes, tweets would pass the guard that tables have.
	subject := check.Subject{Path: name, Size: int64(len(head)), Format: collection.Vocabulary}
	if len(check.Certain(check.Screen(subject, head))) > 0 {
		return "", errors.New("it seems to hold tweet text or user names; list it in " + release.IgnoreFile)
	}
	has := func(columns ...string) bool {
		_, err := table.NewReader(bytes.NewReader(head)).Header(columns...)
		return err == nil
	}
	switch {
	case has("token", "ndocs"):
		return collection.Vocabulary, nil
	case has("emoji", "ndocs"):
		return collection.Emojis, nil
	case !onlyIDs(head):
		return collection.Bytes, nil
	case strings.HasPrefix(name, "ids"):
		return collection.SourceIDs, nil
	}
	return collection.TweetIDs, nil
}

// onlyIDs reports whether a table has one column, under a heading for tweet IDs.
func onlyIDs(head []byte) bool {
	t := table.NewReader(bytes.NewReader(head))
	_, err := sample.NewReader(t)
	return err == nil && len(t.Columns()) == 1
}
