package pull

import (
	"context"
	"maps"
	"os"
	"slices"
	"sort"

	"github.com/ingeotec/acervo/internal/base/digest"
	"github.com/ingeotec/acervo/internal/base/durable"
	"github.com/ingeotec/acervo/internal/base/fault"
	"github.com/ingeotec/acervo/internal/base/words"
	"github.com/ingeotec/acervo/internal/release"
	"github.com/ingeotec/acervo/internal/storage/origin"
)

// download puts the wanted artifacts in the folder, then the release's own
// files, and returns how many bytes it had to fetch.
func (p *puller) download(ctx context.Context, r *origin.Signed, wanted []release.Artifact) (int64, error) {
	var own []release.Artifact
	for _, name := range slices.Sorted(maps.Keys(r.Own)) {
		own = append(own, release.Artifact{Path: name, Ref: digest.RefOf(r.Own[name])})
	}
	files := slices.Concat(wanted, own)
	next := p.nextRecord(r, wanted, files)
	lacking, err := p.dropHeld(ctx, files) // this overwrites files, so the record is made first
	if err != nil {
		return 0, err
	}
	leftovers, err := p.leftovers(ctx, r)
	if err != nil {
		return 0, err
	}
	// The order is kept, so the release's own files still come last.
	firstOwn := sort.Search(len(lacking), func(i int) bool { return r.Own[lacking[i].Path] != nil })
	artifacts, lackingOwn := lacking[:firstOwn], lacking[firstOwn:]
	var left int64
	for _, a := range artifacts {
		left += a.Size - durable.Held(p.folder.partial(a))
	}
	if free, err := durable.Free(p.To); err == nil && free < left {
		return 0, fault.NoSpace.Errorf("%s has %s free, and the files need %s; make room, or pick fewer with --region, --kind, --variant or paths",
			p.To, words.Bytes(free), words.Bytes(left))
	}
	if err := p.begin(next, leftovers); err != nil {
		return 0, err
	}

	if err := p.fetchAll(ctx, r.Release, artifacts); err != nil {
		return 0, err
	}
	for _, a := range lackingOwn {
		if err := durable.WriteFile(p.folder.path(a.Path), r.Own[a.Path], 0o644); err != nil {
			return 0, err
		}
	}
	return left, os.RemoveAll(p.folder.partialDir())
}

// dropHeld narrows a list, in place, to the files that the folder does not hold yet.
// It refuses to go on if one would replace bytes that acervo did not write.
func (p *puller) dropHeld(ctx context.Context, files []release.Artifact) ([]release.Artifact, error) {
	found, err := p.folder.survey(ctx, files, p.Display)
	if err != nil {
		return nil, err
	}
	lacking := files[:0]
	var foreign []string
	for i, a := range files {
		if found[i] != nil && *found[i] == a.Ref {
			continue
		}
		lacking = append(lacking, a)
		if found[i] != nil && !p.Force && !p.record.wrote(found[i].Digest) {
			foreign = append(foreign, a.Path)
		}
	}
	if len(foreign) > 0 {
		return nil, p.inTheWay(foreign)
	}
	return lacking, nil
}

func (p *puller) inTheWay(paths []string) error {
	return fault.Conflict.Errorf("%s holds other bytes than the release's in %s; move what you want to keep, or pass --force to replace it",
		p.To, words.Some(paths))
}

// begin writes the record before any file, so that an interrupted pull goes on
// with the same release. The record names the leftovers until they are gone.
func (p *puller) begin(next record, leftovers []string) error {
	if len(leftovers) > 0 {
		during := next
		during.Paths = slices.Concat(next.Paths, leftovers)
		if err := writeJSON(p.folder.recordPath(), during); err != nil {
			return err
		}
		if err := p.folder.remove(leftovers); err != nil {
			return err
		}
		p.Say("removed %s, which %s does not offer", words.Some(leftovers), next.Release)
	}
	return writeJSON(p.folder.recordPath(), next)
}

func (p *puller) nextRecord(r *origin.Signed, wanted, files []release.Artifact) record {
	next := record{
		Origin: p.source.String(), Collection: p.Collection, Asked: p.Release, Release: r.Release,
		Sums: digest.Of(r.Own[release.SumsFile]), Paths: pathsOf(wanted), Written: slices.Clone(p.record.Written),
		Keys: p.index.Keys, Withdrawals: p.index.Withdrawals, Index: p.index.IndexFiles,
	}
	next.Candidate = p.asksForCandidate()
	// A mirror that has fallen behind does not take the folder back to a retired key.
	if i := slices.IndexFunc(p.record.Keys, func(k release.Key) bool { return k.Public == p.index.Key() }); i >= 0 && i < len(p.record.Keys)-1 {
		next.Keys = p.record.Keys
	}
	for _, path := range p.record.Paths {
		if _, ok := r.Artifact(path); ok && next.Sums == p.record.Sums {
			next.Paths = append(next.Paths, path)
		}
	}
	for _, a := range files {
		next.Written = append(next.Written, a.Digest)
	}
	slices.Sort(next.Paths)
	slices.SortFunc(next.Written, digest.Digest.Compare)
	next.Paths, next.Written = slices.Compact(next.Paths), slices.Compact(next.Written)
	return next
}
