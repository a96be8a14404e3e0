package render

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/ingeotec/acervo/internal/format/dataset"
	"github.com/ingeotec/acervo/internal/release"
	"github.com/ingeotec/acervo/internal/release/collection"
)

// ConfigsFile is where the datasets library looks for a repo's configurations.
// It counts before the README's front matter, so the README can be the maintainer's.
const ConfigsFile = ".huggingface.yaml"

// A tableType is what other programs call a type of table.
type tableType struct {
	builder   string // in the datasets library
	mediaType string // in mlcroissant, unless it depends on the separator
}

const csvBuilder = "csv"

// tableTypes goes by extension, as the datasets library does.
var tableTypes = map[string]tableType{
	".parquet": {"parquet", "application/x-parquet"},
	".jsonl":   {"json", "application/jsonlines"},
	".ndjson":  {"json", "application/jsonlines"},
	".json":    {"json", "application/jsonlines"},
	".csv":     {builder: csvBuilder},
	".tsv":     {builder: csvBuilder},
}

// tableOf describes a file, or returns false if it is not a table that those programs read.
func tableOf(a release.Artifact) (tableType, dataset.Facts, bool) {
	kind, known := tableTypes[path.Ext(strings.TrimSuffix(a.Path, ".gz"))]
	if !known {
		return kind, dataset.Facts{}, false
	}
	facts := release.FactsAs[dataset.Facts](a.Facts)
	return kind, facts, len(facts.Columns) > 0
}

// A split is a cell of tables as the datasets library knows it.
type split struct {
	release.Filling
	builder, separator string
	config             string // "" if the cell is in none
	name               string
}

// splitsOf lists a release's tables. The library reads all of a repo with one
// builder, so only the tables of the main kind's type are in configurations.
// The main kind is the first with variants, or else the first.
func splitsOf(m *release.Manifest) []split {
	var splits []split
	for _, filling := range m.Fillings() {
		if kind, facts, ok := tableOf(filling.Files[0]); ok {
			splits = append(splits, split{Filling: filling, builder: kind.builder, separator: facts.Separator, name: splitName(filling.Variant)})
		}
	}
	if len(splits) == 0 {
		return nil
	}
	order := map[collection.Cell]int{}
	for _, kind := range m.Definition.Kinds {
		for _, form := range kind.Forms() {
			order[collection.Cell{Kind: kind.Name, Variant: form.Name}] = len(order)
		}
	}
	rank := func(s split) int { return order[collection.Cell{Kind: s.Kind, Variant: s.Variant}] }
	slices.SortStableFunc(splits, func(a, b split) int { return rank(a) - rank(b) })

	main := splits[max(0, slices.IndexFunc(splits, func(s split) bool { return s.Variant != "" }))]
	for i, s := range splits {
		switch {
		case s.builder != main.builder:
		case s.Kind == main.Kind:
			splits[i].config = cmp.Or(s.Region, "default")
		default:
			splits[i].config = strings.TrimSuffix(s.Kind+"-"+s.Region, "-")
		}
	}
	return splits
}

// splitName keeps to the names that the library takes for a split.
func splitName(variant string) string {
	if strings.EqualFold(variant, "all") {
		return variant + "_"
	}
	return cmp.Or(strings.ReplaceAll(variant, "-", "_"), "train")
}

type datasetConfig struct {
	Name      string      `yaml:"config_name"`
	Separator string      `yaml:"sep,omitempty"`
	Files     []dataFiles `yaml:"data_files"`
	broken    bool
}

type dataFiles struct {
	Split    string   `yaml:"split"`
	Patterns []string `yaml:"path"`
}

// DatasetConfigs returns a release's ConfigsFile, or nil if it has no tables.
//
// A configuration that has lost a file to a withdrawal still names that file, so
// that loading it fails and does not give fewer rows. It stands last, since the
// library looks for the first configuration's files whichever it is asked for.
func DatasetConfigs(m *release.Manifest, withdrawn func(release.Artifact) bool) ([]byte, error) {
	var configs []*datasetConfig
	byName := map[string]*datasetConfig{}
	for _, s := range splitsOf(m) {
		if s.config == "" {
			continue
		}
		config := byName[s.config]
		if config == nil {
			config = &datasetConfig{Name: s.config}
			if s.builder == csvBuilder {
				config.Separator = cmp.Or(s.separator, ",")
			}
			byName[s.config] = config
			configs = append(configs, config)
		}
		patterns := s.patterns(m)
		if i := slices.IndexFunc(s.Files, withdrawn); i >= 0 {
			patterns = []string{s.Files[i].Path}
			config.broken = true
		}
		config.Files = append(config.Files, dataFiles{s.name, patterns})
	}
	if configs == nil {
		return nil, nil
	}
	var whole, broken []*datasetConfig
	for _, config := range configs {
		if config.broken {
			broken = append(broken, config)
		} else {
			whole = append(whole, config)
		}
	}
	return yaml.Marshal(struct {
		Configs []*datasetConfig `yaml:"configs"`
		Info    []struct{}       `yaml:"dataset_info"` // a README's would describe other configurations
	}{Configs: append(whole, broken...)})
}

// datasetLoads returns the lines that load a cell of tables straight from the daemon, or none for anything else.
func (p Published) datasetLoads(a release.Artifact) []Snippet {
	if !p.Formats.Of(p.Definition, a.Cell).Table {
		return nil
	}
	splits := splitsOf(p.Manifest)
	i := slices.IndexFunc(splits, func(s split) bool { return s.Path == a.Path })
	if i < 0 {
		return nil
	}
	s, repo := splits[i], "acervo/"+p.Collection
	arguments := fmt.Sprintf("%q, %q, split=%q, revision=%q", repo, s.config, s.name, p.Release)
	if s.config == "" {
		var files []string
		for _, pattern := range s.patterns(p.Manifest) {
			files = append(files, strconv.Quote("hf://datasets/"+repo+"@"+p.Release+"/"+pattern))
		}
		arguments = fmt.Sprintf(`%q, data_files=[%s], split="train"`, s.builder, strings.Join(files, ", "))
		if s.separator != "" {
			arguments += fmt.Sprintf(", sep=%q", s.separator)
		}
	}
	const code = `import os
os.environ["HF_ENDPOINT"] = %q  # %s
from datasets import load_dataset
table = load_dataset(%s)`
	comment := p.Language.Say("before any of Hugging Face's libraries is imported")
	return []Snippet{{Tool: "load_dataset", Language: "python", Code: fmt.Sprintf(code, p.Base, comment, arguments)}}
}

var globMarks = strings.NewReplacer("[", "[[]", "?", "[?]", "*", "[*]")

// patterns returns globs for the cell's files and no others. The library makes
// a request for each, so one for the whole cell is best.
func (s split) patterns(m *release.Manifest) []string {
	pattern := s.Path
	if strings.HasSuffix(pattern, "/") {
		pattern = strings.TrimPrefix(pattern, "./") + "*"
	}
	if prefix, _, isGlob := strings.Cut(pattern, "*"); isGlob && prefix != "" && !strings.ContainsAny(pattern, "[?") {
		matched := slices.DeleteFunc(slices.Clone(release.Under(m.Artifacts, prefix)), func(a release.Artifact) bool {
			fits, _ := path.Match(pattern, a.Path) // well formed, with * as its only mark
			return !fits
		})
		if slices.EqualFunc(matched, s.Files, func(a, b release.Artifact) bool { return a.Path == b.Path }) {
			return []string{pattern}
		}
	}
	var paths []string
	for _, a := range s.Files {
		paths = append(paths, globMarks.Replace(a.Path))
	}
	return paths
}
