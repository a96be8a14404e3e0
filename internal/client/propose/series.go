package propose

import (
	"path"
	"slices"
	"strings"

	"github.com/ingeotec/acervo/internal/base/lazy"
	"github.com/ingeotec/acervo/internal/check"
)

// A series is the parts whose paths differ only in the region.
type series struct {
	dir, name string // with the marks of a kind's path; a whole folder has no name
	format    *check.Format
	regions   []string // or only "" for a shared part
}

var (
	number = lazy.Regexp(`\d+`)
	epoch  = lazy.Regexp(`(?i)(epochs?[-_]?)\d+`)
)

// anyEpoch marks the number of an epoch, where a path may have such a mark.
func anyEpoch(file string) string {
	if strings.Contains(file, shardMark) {
		return file
	}
	dir, name := path.Split(file)
	return dir + epoch().ReplaceAllString(name, "${1}"+numberMark)
}

func seriesOf(parts []part) []*series {
	var single []*series
	for _, p := range parts {
		dir, name := path.Split(withRegion(p.path, p.region))
		single = append(single, &series{dir, name, p.format, []string{p.region}})
	}
	// Epochs differ between regions and releases, unless a region has a file for each of several.
	var all []*series
	for _, group := range groupBy(single, func(s *series) string { return cellKey(anyEpoch(s.path())) }) {
		if len(groupBy(group, func(s *series) string { return s.regions[0] })) == len(group) {
			for _, s := range group {
				s.dir, s.name = path.Split(anyEpoch(s.path()))
			}
		}
		for _, same := range groupBy(group, func(s *series) string { return cellKey(s.path()) }) {
			all = append(all, merge(same))
		}
	}
	return all
}

// cellKey gives one text for the spellings of a path that fill one cell.
func cellKey(file string) string {
	if strings.Contains(file, shardMark) {
		return strings.ToLower(file)
	}
	return strings.TrimSuffix(strings.ToLower(file), ".gz")
}

func merge(same []*series) *series {
	merged := same[0]
	for _, s := range same[1:] {
		merged.regions = append(merged.regions, s.regions...)
		if len(s.name) > len(merged.name) { // with .gz, the path matches both spellings
			merged.name = s.name
		}
		if isUnread(merged.format) {
			merged.format = s.format
		}
	}
	slices.Sort(merged.regions)
	return merged
}

// groupBy keeps the order in which keys first appear.
func groupBy[T any](list []T, keyOf func(T) string) (groups [][]T) {
	places := map[string]int{}
	for _, item := range list {
		key := keyOf(item)
		if _, ok := places[key]; !ok {
			places[key] = len(groups)
			groups = append(groups, nil)
		}
		groups[places[key]] = append(groups[places[key]], item)
	}
	return groups
}

func (s *series) path() string { return s.dir + s.name }

func (s *series) isShared() bool { return s.regions[0] == "" }

func (s *series) folders() []string { return strings.Split(s.dir, "/") }

var withoutMarks = strings.NewReplacer(regionMark, " ", numberMark, " ")

// words returns those of the name, after any folder that is named for a split.
func (s *series) words() []string {
	stem, _ := split(s.name)
	splits := slices.DeleteFunc(s.folders(), func(folder string) bool { return !isSplit(folder) })
	text := strings.Join(append(splits, withoutMarks.Replace(stem)), " ")
	return word().FindAllString(strings.ToLower(text), -1)
}

// folderName returns a name from the nearest folder that has one of its own, or "".
func (s *series) folderName() string {
	for _, folder := range slices.Backward(s.folders()) {
		isPartition := strings.Contains(folder, "=")
		if name := slug(withoutMarks.Replace(folder)); name != "" && !isSplit(name) && !isPartition {
			return name
		}
	}
	return ""
}
