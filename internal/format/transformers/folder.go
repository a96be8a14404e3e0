package transformers

import (
	"context"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/ingeotec/acervo/internal/base/words"
	"github.com/ingeotec/acervo/internal/check"
)

// A model is the files of one folder of a cell. Most cells have one, at their top.
type model struct {
	cell   *check.Cell
	folder string // its place, with a last slash, or ""
	files  []*check.Item
}

func (m model) file(name string) *check.Item { return m.cell.File(m.folder + name) }

func (m model) nameOf(it *check.Item) string { return strings.TrimPrefix(it.Place, m.folder) }

// sketchOf returns nil for a file that is missing or broken.
func sketchOf[T any](ctx context.Context, it *check.Item) (*T, error) {
	if it == nil {
		return nil, nil
	}
	return check.SketchOf[T](ctx, it)
}

// checkFolders sees that the files of each new cell fit each other.
func checkFolders(ctx context.Context, set *check.Set) error {
	for _, cell := range set.Cells(Name) {
		if !cell.Fresh {
			continue
		}
		for _, m := range modelsOf(cell) {
			if err := m.check(ctx); err != nil {
				return err
			}
		}
		if err := checkModules(ctx, cell); err != nil {
			return err
		}
		reportLeftovers(cell)
	}
	return nil
}

func modelsOf(cell *check.Cell) (models []model) {
	byFolder := map[string][]*check.Item{}
	for _, it := range cell.Files {
		if !isForResuming(it.Place) {
			folder, _ := path.Split(it.Place)
			byFolder[folder] = append(byFolder[folder], it)
		}
	}
	for _, folder := range slices.Sorted(maps.Keys(byFolder)) {
		models = append(models, model{cell, folder, byFolder[folder]})
	}
	return models
}

func reportLeftovers(cell *check.Cell) {
	var places []string
	var size int64
	for _, it := range cell.Files {
		if isForResuming(it.Place) {
			places = append(places, it.Place)
			size += it.Size
		}
	}
	if len(places) > 0 {
		cell.Add(ruleLeftover, 0, "it has %s (%s) for resuming the training, such as %s", words.Count(len(places), "file"), words.Bytes(size), places[0])
	}
}

func checkModules(ctx context.Context, cell *check.Cell) error {
	list := cell.File(modulesName)
	folders, err := sketchOf[modules](ctx, list)
	if folders == nil {
		return err
	}
	for _, folder := range *folders {
		inside := func(it *check.Item) bool { return strings.HasPrefix(it.Place, path.Clean(folder)+"/") }
		if path.Clean(folder) != "." && !slices.ContainsFunc(cell.Files, inside) {
			list.Add(ruleMissing, 0, "it lists the module %.80q, which is not in the folder", folder)
		}
	}
	return nil
}

func (m model) check(ctx context.Context) error {
	c, err := sketchOf[config](ctx, m.file(configName))
	if err != nil {
		return err
	}
	saves := m.saves()
	if m.folder == "" {
		m.reportMissing(c, saves)
	}
	for _, name := range slices.Sorted(maps.Keys(saves)) {
		w, err := m.weightsOf(ctx, saves[name])
		if err != nil {
			return err
		}
		if w == nil || c == nil || c.ModelType == "" || isAdapter(name) {
			continue
		}
		m.fitConfig(c, w)
		if err := m.fitTokenizer(ctx, c, w); err != nil {
			return err
		}
	}
	return nil
}

func isAdapter(name string) bool { return strings.HasPrefix(name, "adapter_") }

// reportMissing sees that weights have their config, and a config its weights. A tokenizer may stand alone.
func (m model) reportMissing(c *config, saves map[string]*save) {
	hasAdapter := false
	for _, name := range slices.Sorted(maps.Keys(saves)) {
		needed := configName
		if isAdapter(name) {
			needed, hasAdapter = adapterName, true
		}
		if m.file(needed) == nil {
			m.cell.Add(ruleMissing, 0, "it has weights, but no %s", needed)
		}
	}
	hasOthers := slices.ContainsFunc(m.cell.Files, func(it *check.Item) bool { return isOtherWeights(it.Place) })
	hasAny := slices.ContainsFunc(m.cell.Files, func(it *check.Item) bool { return isWeights(it.Place) })
	switch {
	case m.file(adapterName) != nil && !hasAdapter:
		m.cell.Add(ruleMissing, 0, "it has %s, but no adapter_model.safetensors or adapter_model.bin", adapterName)
	case c != nil && c.ModelType != "" && len(saves) == 0 && !hasOthers:
		m.cell.Add(ruleMissing, 0, "it has %s, but no model.safetensors or pytorch_model.bin", configName)
	case len(saves) == 0 && !hasAny && !m.hasTokenizer():
		m.cell.Add(ruleMissing, 0, "it has neither weights nor a tokenizer")
	}
}

// A save is one copy of a model's weights. A folder may have several, in other formats or precisions.
type save struct {
	whole  *check.Item
	index  *check.Item
	shards []*check.Item
}

// saves lists them by the name that each would have in one file.
func (m model) saves() map[string]*save {
	saves := map[string]*save{}
	for _, it := range m.files {
		name := m.nameOf(it)
		whole := unsharded(name)
		if !isReadWeights(whole) {
			continue
		}
		if saves[whole] == nil {
			saves[whole] = new(save)
		}
		switch s := saves[whole]; {
		case name == whole:
			s.whole = it
		case indexName().MatchString(name):
			s.index = it
		default:
			s.shards = append(s.shards, it)
		}
	}
	return saves
}

// weightsOf returns what transformers would load of a save, or nil if that is broken.
func (m model) weightsOf(ctx context.Context, s *save) (*weights, error) {
	switch {
	case s.whole != nil:
		if s.index != nil || len(s.shards) > 0 {
			s.whole.Add(ruleLeftover, 0, "the folder also has shards or their index from another save, and transformers loads only this file")
		}
		return sketchOf[weights](ctx, s.whole)
	case s.index != nil:
		return m.joinShards(ctx, s.index, s.shards)
	default:
		m.cell.Add(ruleMissing, 0, "it has the shard %s, but no index of the shards", s.shards[0].Place)
		return nil, nil
	}
}
