package huggingface

import (
	"context"
	"maps"
	"slices"
	stdsync "sync"
	"time"

	"github.com/ingeotec/acervo/internal/base/digest"
	"github.com/ingeotec/acervo/internal/storage/hub"
)

const (
	// longListing is where a listing of objects passes one page.
	longListing = 1000
	// listingLife lets one listing serve all the releases of a pass or a scrub.
	listingLife = 10 * time.Minute
)

// An inventory knows which LFS objects repos have. The Hub lists them only all
// together, so a long listing is kept for a while. That is believed when it says
// that an object is there, and never when it says that one is not.
type inventory struct {
	kept stdsync.Map // of listing, by repo id
}

type listing struct {
	objects map[digest.Digest]bool // never changed
	made    time.Time
}

// find returns a set that has those of the wanted objects that are stored.
func (v *inventory) find(ctx context.Context, repo *hub.Repo, wanted []digest.Digest) (map[digest.Digest]bool, error) {
	if len(wanted) == 0 {
		return nil, nil
	}
	if value, ok := v.kept.Load(repo.ID); ok {
		kept := value.(listing)
		lacks := func(d digest.Digest) bool { return !kept.objects[d] }
		if time.Since(kept.made) < listingLife && !slices.ContainsFunc(wanted, lacks) {
			return kept.objects, nil
		}
	}
	v.forget(repo)
	objects, err := repo.Objects(ctx)
	if err == nil {
		v.keep(repo, objects, nil)
	}
	return objects, err
}

// keep records a listing that was just made, and the objects uploaded since.
func (v *inventory) keep(repo *hub.Repo, listed map[digest.Digest]bool, uploaded []hub.Upload) {
	if len(listed)+len(uploaded) < longListing {
		return
	}
	objects := maps.Clone(listed)
	for _, u := range uploaded {
		objects[u.Digest] = true
	}
	v.kept.Store(repo.ID, listing{objects, time.Now()})
}

func (v *inventory) forget(repo *hub.Repo) { v.kept.Delete(repo.ID) }
