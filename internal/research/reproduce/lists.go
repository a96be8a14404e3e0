package reproduce

import (
	"context"
	"io"
	"slices"
	"strings"

	"github.com/ingeotec/acervo/internal/base/digest"
	"github.com/ingeotec/acervo/internal/base/fault"
	"github.com/ingeotec/acervo/internal/format/fasttext"
	"github.com/ingeotec/acervo/internal/format/sample"
	"github.com/ingeotec/acervo/internal/format/vocabulary"
	"github.com/ingeotec/acervo/internal/release"
	"github.com/ingeotec/acervo/internal/release/collection"
	"github.com/ingeotec/acervo/internal/release/verdict"
)

func (rn *runner) asked(code string) bool {
	return len(rn.Regions) == 0 || slices.ContainsFunc(rn.Regions, func(given string) bool { return strings.EqualFold(given, code) })
}

// openRegions reads the lists of the regions to be judged, which for ALL is every one.
func (rn *runner) openRegions(ctx context.Context) error {
	full := rn.Source
	if rn.IDs != "" {
		folder, err := release.Scan(rn.collection, rn.IDs)
		if err != nil {
			return err
		}
		full = folder
		if len(release.OfFormat(full, sample.SourceName)) == 0 {
			return fault.Invalid.Errorf("%s holds no full list of IDs; give the folder that `acervo corpus build` wrote beside its output", rn.IDs)
		}
	}
	var present []*region
	for i, known := range rn.collection.Regions {
		r := &region{code: known.Code, number: int32(i)}
		r.files = slices.Concat(filesOf(rn.Source, r.code, vocabulary.Name), filesOf(rn.Source, r.code, fasttext.BinName))
		r.result.Region = verdict.Region{Region: r.code, Files: []verdict.File{}}
		if r.code == collection.All {
			if len(r.files) > 0 && rn.asked(r.code) {
				rn.pooled = r
			}
		} else if len(r.files)+len(filesOf(full, r.code, sample.SourceName))+len(filesOf(rn.Source, r.code, sample.Name)) > 0 {
			present = append(present, r)
		}
	}
	for _, code := range rn.Regions {
		is := func(r *region) bool { return r != nil && strings.EqualFold(r.code, code) }
		if !slices.ContainsFunc(present, is) && !is(rn.pooled) {
			return fault.Invalid.Errorf("there are no IDs, vocabulary or model of a region %.40q; `acervo ls` lists what there is", code)
		}
	}
	rn.regions = slices.DeleteFunc(present, func(r *region) bool { return rn.pooled == nil && !rn.asked(r.code) })
	if err := inParallel(ctx, rn.regions, func(ctx context.Context, r *region) error { return rn.readLists(ctx, full, r) }); err != nil {
		return err
	}
	if !slices.ContainsFunc(rn.regions, func(r *region) bool { return len(r.ids) > 0 }) {
		return fault.NotFound.Errorf("there is no list of tweet IDs to look for; a release needs samples or source-ids to be reproduced")
	}
	return nil
}

func filesOf(source release.Source, region string, format collection.Format) []release.Artifact {
	return slices.DeleteFunc(release.OfFormat(source, format), func(a release.Artifact) bool { return a.Region != region })
}

func (rn *runner) readLists(ctx context.Context, full release.Source, r *region) error {
	sampled, _, err := readList(ctx, rn.Source, r.code, sample.Name)
	if err != nil {
		return err
	}
	sampled = slices.Compact(sampled)
	all, ref, err := readList(ctx, full, r.code, sample.SourceName)
	if err != nil {
		return err
	}
	switch {
	case len(all) > 0:
		// The original counts a tweet as often as it is listed, so repeats stay.
		r.ids, r.sampled, r.result.List = all, sampled, verdict.SourceIDs
	case len(sampled) > 0:
		r.ids, r.result.List = sampled, verdict.Sample
	}
	r.result.IDs = int64(len(r.ids))
	if rn.stats == nil || len(all) == 0 {
		return nil
	}
	if want, recorded := rn.stats.SourceIDs[r.code]; recorded && want != ref {
		return fault.Mismatch.Errorf("%s: its SHA-256 is %s, and corpus.json records %s; give the lists that were built with this release",
			filesOf(full, r.code, sample.SourceName)[0].Where(), ref.Digest.Short(), want.Digest.Short())
	}
	return nil
}

// readList returns a region's IDs in rising order, or none if it has no such list.
func readList(ctx context.Context, source release.Source, region string, format collection.Format) (ids []int64, _ digest.Ref, _ error) {
	files, hasher := filesOf(source, region, format), digest.NewHasher()
	if len(files) == 0 {
		return nil, digest.Ref{}, nil
	}
	err := release.Read(ctx, source, files[0], func(file release.File) error {
		return sample.Each(io.TeeReader(file, hasher), func(id int64) { ids = append(ids, id) })
	})
	slices.Sort(ids)
	return ids, hasher.Ref(), err
}
