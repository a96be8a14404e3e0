package sync

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/ingeotec/acervo/internal/base/digest"
	"github.com/ingeotec/acervo/internal/base/fault"
	"github.com/ingeotec/acervo/internal/release"
	"github.com/ingeotec/acervo/internal/release/signing"
	"github.com/ingeotec/acervo/internal/storage/origin"
)

var identity = regexp.MustCompile(`^[0-9a-f]{32}$`)

// readOwner returns the identity of the catalog that has marked a mirror, or "" if the mark is absent or damaged.
func (t target) readOwner(ctx context.Context) (id string, marked bool, _ error) {
	mark, err := t.readSmall(ctx, "", MarkFile)
	return identity.FindString(strings.TrimSpace(string(mark))), mark != nil, err
}

// readSmall reads a file that acervo wrote, and returns nil if it is absent or too large to be that.
func (t target) readSmall(ctx context.Context, release, path string) ([]byte, error) {
	data, err := origin.ReadAll(t.Open(ctx, t.at(release), path))
	if errors.Is(err, fault.NotFound) || errors.Is(err, fault.TooLarge) {
		return nil, nil
	}
	return data, err
}

// A foreignError says that a mirror is another catalog's.
type foreignError struct{ location, collection string }

func (e foreignError) Error() string {
	return fmt.Sprintf("%s holds another catalog's %s, so nothing is written to it; "+
		"to take it over, run `acervo restore` from it on a daemon with no other %[2]s, or else give the mirror another place", e.location, e.collection)
}

func (t target) foreign() error {
	return fault.Conflict.Errorf("%w", foreignError{t.About(t.collection).Location, t.collection})
}

// A holding is what a mirror that this catalog may write to shows of a collection.
type holding struct {
	shownIndex
	marked bool // by anyone
	ours   bool // the mark is this catalog's
}

// readHolding reads a mirror's mark and index, and refuses one that is another catalog's. It writes nothing.
func (s *Syncer) readHolding(ctx context.Context, t target) (h holding, _ error) {
	id, err := s.Catalog.ID(ctx)
	if err != nil {
		return h, err
	}
	owner, marked, err := t.readOwner(ctx)
	if err != nil {
		return h, err
	}
	h.marked, h.ours = marked, owner == id
	if h.shownIndex, err = t.readIndex(ctx); err != nil {
		return h, err
	}
	if h.ours {
		return h, nil
	}
	entitled := owner == ""
	if !entitled {
		if entitled, err = s.Catalog.MayTakeOver(ctx, t.id); err != nil {
			return h, err
		}
	}
	if !entitled {
		return h, t.foreign()
	}
	related, err := s.related(ctx, h.shownIndex)
	if err != nil {
		return h, err
	}
	if !related {
		return h, t.foreign()
	}
	return h, nil
}

// related reports whether a mirror is empty, or holds this catalog's history.
func (s *Syncer) related(ctx context.Context, shown shownIndex) (bool, error) {
	ours, err := s.Catalog.Index(ctx, shown.collection)
	if errors.Is(err, fault.NotFound) {
		return s.signedHere(ctx, shown.verified())
	}
	if err != nil {
		return false, err
	}
	held := map[digest.Digest]bool{}
	for _, entry := range ours.Releases {
		held[entry.Sums] = true
	}
	if theirs := shown.verified(); theirs != nil {
		return slices.ContainsFunc(theirs.Releases, func(e release.Entry) bool { return held[e.Sums] }), nil
	}

	// With the index damaged or gone, the releases must tell.
	names, err := shown.Releases(ctx, shown.collection)
	if err != nil {
		return false, err
	}
	empty := shown.body == nil && shown.signature == nil
	for _, name := range names {
		sums, err := shown.readSmall(ctx, name, release.SumsFile)
		if err != nil {
			return false, err
		}
		if held[digest.Of(sums)] {
			return true, nil
		}
		empty = empty && sums == nil
	}
	return empty, nil
}

// signedHere reports whether one of the catalog's keys signed an index of a collection that the
// catalog lacks, as it does if that is newer than its dump. The key alone
// is no proof in a daemon that has signed nothing, since it may have been imported.
func (s *Syncer) signedHere(ctx context.Context, x *signing.Index) (bool, error) {
	collections, err := s.Catalog.Indexed(ctx)
	if err != nil || x == nil || len(collections) == 0 {
		return false, err
	}
	keys, err := s.Catalog.Keys(ctx)
	return slices.ContainsFunc(keys, func(k release.Key) bool { return slices.Contains(x.PublicKeys(), k.Public) }), err
}

// claim gives a mirror this catalog's mark, unless another catalog gets there first.
func (p *pass) claim(ctx context.Context, h holding) error {
	if !h.ours {
		id, err := p.Catalog.ID(ctx)
		if err != nil {
			return err
		}
		if err := p.writeMark(ctx, []byte(id+"\n"), h.marked); err != nil {
			return err
		}
		if err := p.stillOurs(ctx); err != nil {
			return err
		}
	}
	return p.Catalog.SetClaimed(ctx, p.id)
}

func (p *pass) writeMark(ctx context.Context, mark []byte, replace bool) error {
	if !replace {
		return p.Claim(ctx, p.collection, mark)
	}
	file := FileOf(MarkFile, mark)
	if err := p.Put(ctx, p.at(""), file); err != nil {
		return err
	}
	return p.Commit(ctx, p.at(""), []File{file})
}

// stillOurs refuses a mirror that another catalog has claimed or taken over meanwhile.
func (p *pass) stillOurs(ctx context.Context) error {
	id, err := p.Catalog.ID(ctx)
	if err != nil {
		return err
	}
	owner, _, err := p.readOwner(ctx)
	switch {
	case err != nil || owner == id:
		return err
	case owner == "":
		return fault.Unavailable.Errorf("%s has lost its %s", p.About(p.collection).Location, p.at("").Key(MarkFile))
	}
	return p.foreign()
}

// refuseOtherRelease keeps a release from being repaired into another of the same
// name. A catalog that is an old dump may reuse the name of one that no index lists.
func (p *pass) refuseOtherRelease(ctx context.Context, name string, ours digest.Digest) error {
	sums, err := p.readSmall(ctx, name, release.SumsFile)
	if err != nil || digest.Of(sums) == ours {
		return err
	}
	signature, err := p.readSmall(ctx, name, release.SignatureFile)
	if err != nil {
		return err
	}
	index, err := p.Catalog.Index(ctx, p.collection)
	if err != nil {
		return err
	}
	if signing.Verify(index.PublicKeys(), signing.ReleaseClaim(p.collection, name), sums, signature) == nil {
		return fault.Conflict.Errorf("%s holds another signed release named %s, which is left as it is; move it away to have this one sent",
			p.About(p.collection).Location, name)
	}
	return nil
}
