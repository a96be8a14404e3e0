package transformers

import (
	"context"
	"errors"
	"io"
	"maps"
	"slices"

	"github.com/ingeotec/acervo/internal/base/words"
	"github.com/ingeotec/acervo/internal/check"
)

// An index lists, by the name of each shard, the tensors that it should hold.
type index map[string][]string

func readIndex(r io.Reader, size int64) (index, error) {
	var saved struct {
		Shards map[string]string `json:"weight_map"`
	}
	if err := readJSON(r, size, &saved); err != nil {
		return nil, err
	}
	if len(saved.Shards) == 0 {
		return nil, errors.New("it has no weight_map")
	}
	shards := index{}
	for _, name := range slices.Sorted(maps.Keys(saved.Shards)) {
		shards[saved.Shards[name]] = append(shards[saved.Shards[name]], name)
	}
	return shards, nil
}

// inspectIndex leaves the number of shards as a sketch, which says that the index is sound.
func inspectIndex(f *check.File) {
	shards, err := readIndex(f.Reader, f.Size)
	if err != nil {
		f.Add(ruleUnreadable, lineOf(err), "%v", err)
		return
	}
	f.Sketch = len(shards)
}

// openIndex reads an index again, since it may be too long for a sketch. It returns nil for a broken one.
func openIndex(ctx context.Context, it *check.Item) (index, error) {
	inspection, err := it.Inspection(ctx)
	if err != nil || inspection.Sketch == nil {
		return nil, err
	}
	file, err := it.Open(ctx)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return readIndex(file, it.Size)
}

// joinShards holds the shards to their index, and returns the weights that they make up if all are sound.
func (m model) joinShards(ctx context.Context, indexFile *check.Item, shards []*check.Item) (*weights, error) {
	listed, err := openIndex(ctx, indexFile)
	if listed == nil {
		return nil, err
	}
	for _, shard := range shards {
		if listed[m.nameOf(shard)] == nil {
			shard.Add(ruleLeftover, 0, "%s does not list it, so it is never loaded", m.nameOf(indexFile))
		}
	}
	whole, sound := new(weights), true
	for _, name := range slices.Sorted(maps.Keys(listed)) {
		shard, err := m.fitShard(ctx, indexFile, name, listed[name])
		if err != nil {
			return nil, err
		}
		if shard == nil {
			sound = false
			continue
		}
		whole.add(shard)
	}
	if !sound {
		return nil, nil
	}
	return whole, nil
}

// fitShard returns a shard's weights if they are the tensors that the index lists.
func (m model) fitShard(ctx context.Context, indexFile *check.Item, name string, tensors []string) (*weights, error) {
	file := m.file(name)
	if file == nil || !isWeights(name) {
		indexFile.Add(ruleMissing, 0, "it lists the shard %.80q, which is not in the folder", name)
		return nil, nil
	}
	shard, err := sketchOf[weights](ctx, file)
	if shard == nil {
		return nil, err
	}
	for _, tensor := range tensors {
		if !shard.has(tensor) {
			file.Add(ruleIndex, 0, "it lacks the tensor %.80q, which %s places in it", tensor, m.nameOf(indexFile))
			return nil, nil
		}
	}
	if extra := len(shard.Names) - len(tensors); extra > 0 {
		file.Add(ruleIndex, 0, "it has %s that %s does not place in it", words.Count(extra, "tensor"), m.nameOf(indexFile))
		return nil, nil
	}
	return shard, nil
}
