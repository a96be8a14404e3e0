package publisher

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"github.com/ingeotec/acervo/internal/release"
)

// A decisionKind is a part of an index that people can change and change back. Releases,
// withdrawals and keys only ever grow, but of two values of a decision the later must win.
type decisionKind struct {
	name string
	// values gives what an index has decided, by subject. A subject that is left out has the value "".
	values func(*release.Index) map[string]string
	// take gives a subject the value that it has in the index being taken in.
	take func(in *intake, ctx context.Context, subject string) error
}

// decisionKinds needs a row for each field of the index that is neither fixed nor only growing.
var decisionKinds = []decisionKind{
	{"yank", yanksOf, (*intake).takeYank},
	{"alias", func(x *release.Index) map[string]string { return x.Aliases }, (*intake).takeAlias},
	{"doi", doisOf, (*intake).takeDOI},
}

// label names one decision in the catalog's history.
func (k decisionKind) label(subject string) string { return k.name + " " + subject }

// concerns reports whether a decision in an index is about one of some releases, or points at one.
func (k decisionKind) concerns(x *release.Index, subject string, releases map[string]string) bool {
	_, about := releases[subject]
	_, points := releases[k.values(x)[subject]]
	return about || points
}

// differing lists the subjects on which two indexes disagree.
func (k decisionKind) differing(a, b *release.Index) []string {
	inA, inB := k.values(a), k.values(b)
	subjects := slices.AppendSeq(slices.Collect(maps.Keys(inA)), maps.Keys(inB))
	slices.Sort(subjects)
	return slices.DeleteFunc(slices.Compact(subjects), func(subject string) bool { return inA[subject] == inB[subject] })
}

func changedDecisions(before, after *release.Index) []string {
	var labels []string
	for _, kind := range decisionKinds {
		for _, subject := range kind.differing(before, after) {
			labels = append(labels, kind.label(subject))
		}
	}
	return labels
}

func yanksOf(x *release.Index) map[string]string {
	yanks := map[string]string{}
	for _, entry := range x.Releases {
		if entry.Yank != nil {
			yanks[entry.Name] = fmt.Sprintf("yanked at %d: %s", entry.Yank.Time.Unix(), entry.Yank.Reason)
		}
	}
	return yanks
}

func (in *intake) takeYank(ctx context.Context, name string) error {
	entry, both := in.shared[name]
	if !both {
		return nil
	}
	r, err := in.tx.Release(ctx, in.theirs.Collection, name)
	if err != nil {
		return err
	}
	return in.tx.SetYank(ctx, r, entry.Yank)
}

func (in *intake) takeAlias(ctx context.Context, alias string) error {
	collection := in.theirs.Collection
	for _, target := range []string{in.ours.Aliases[alias], in.theirs.Aliases[alias]} {
		if _, both := in.shared[target]; target != "" && !both {
			return nil // one side decided without knowing of the other's release
		}
	}
	target := in.theirs.Aliases[alias]
	if target == "" {
		return in.tx.RemoveAlias(ctx, collection, alias)
	}
	// A later yank moves latest back to what it was before, which no index records.
	// So latest is pointed at each of the release's ancestors in turn, oldest first.
	line := []string{target}
	for name := in.parents[target]; alias == release.Latest && name != "" && !slices.Contains(line, name); name = in.parents[name] {
		line = append(line, name)
	}
	for _, name := range slices.Backward(line) {
		if err := in.tx.SetAlias(ctx, collection, alias, name); err != nil {
			return err
		}
	}
	return nil
}

// sameContent reports whether two indexes differ in nothing but their number and time.
func sameContent(a, b *release.Index) bool {
	content := func(x release.Index) string {
		x.Sequence, x.Updated = a.Sequence, a.Updated
		text, _ := json.Marshal(x)
		return string(text)
	}
	return content(*a) == content(*b)
}
