package gitrepo

import (
	"bytes"
	"context"
	"io"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/format/packfile"
	"github.com/go-git/go-git/v5/plumbing/protocol/packp"
	"github.com/go-git/go-git/v5/plumbing/protocol/packp/capability"
	"github.com/go-git/go-git/v5/plumbing/protocol/packp/sideband"
	"github.com/go-git/go-git/v5/plumbing/storer"

	"github.com/ingeotec/acervo/internal/base/fault"
)

// fetch returns the branch's tip, having brought into the cache what is new
// since the commits seen before or, afresh, the tip alone with no history.
func (r *remote) fetch(ctx context.Context, afresh bool) (tip plumbing.Hash, err error) {
	session, err := r.transport.NewUploadPackSession(r.endpoint, r.auth)
	if err != nil {
		return tip, err
	}
	defer session.Close()
	advertised, err := session.AdvertisedReferencesContext(ctx)
	if err != nil {
		return tip, err
	}
	if tip, err = r.tip(advertised); err != nil {
		return tip, err
	}

	request := packp.NewUploadPackRequestFromCapabilities(advertised.Capabilities)
	request.Wants = []plumbing.Hash{tip}
	request.Capabilities.Delete(capability.ThinPack)
	ask := func(c capability.Capability) bool {
		return advertised.Capabilities.Supports(c) && request.Capabilities.Set(c) == nil
	}
	ask(capability.NoProgress)
	if !afresh {
		request.Haves = r.seen()
	}
	if request.IsEmpty() {
		return tip, nil
	}
	if len(request.Haves) == 0 && ask(capability.Shallow) {
		request.Depth = packp.DepthCommits(1)
	}
	if ask(capability.Filter) {
		request.Filter = packp.FilterBlobLimit(maxFileSize+1, packp.BlobLimitPrefixNone)
	}
	response, err := session.UploadPack(ctx, request)
	if err != nil {
		return tip, err
	}
	defer response.Close()
	var pack io.Reader = response
	if request.Capabilities.Supports(capability.Sideband64k) || request.Capabilities.Supports(capability.Sideband) {
		pack = sideband.NewDemuxer(sideband.Sideband64k, response)
	}
	if err := unpack(pack, r.cache); err != nil {
		return tip, err
	}
	return tip, r.remember(tip)
}

func (r *remote) tip(advertised *packp.AdvRefs) (plumbing.Hash, error) {
	refs, err := advertised.AllReferences()
	if err != nil {
		return plumbing.ZeroHash, err
	}
	if r.branch == "" {
		head, err := storer.ResolveReference(refs, plumbing.HEAD)
		if err != nil || !head.Name().IsBranch() {
			return plumbing.ZeroHash, fault.NotFound.Errorf("%s has no default branch; name one", r.label)
		}
		r.branch = head.Name()
	}
	if ref, ok := refs[r.branch]; ok {
		return ref.Hash(), nil
	}
	return plumbing.ZeroHash, fault.NotFound.Errorf("%s has no branch %q", r.label, r.branch.Short())
}

// seen lists the commits that the cache and the checkout are at.
func (r *remote) seen() (commits []plumbing.Hash) {
	if ref, err := r.cache.Reference(r.branch); err == nil && !ref.Hash().IsZero() {
		commits = append(commits, ref.Hash())
	}
	if r.checkout != nil {
		commits = append(commits, r.head)
		if ref, err := r.checkout.store.Reference(r.tracking()); err == nil {
			commits = append(commits, ref.Hash())
		}
	}
	return commits
}

// tracking names the checkout's copy of the branch.
func (r *remote) tracking() plumbing.ReferenceName {
	return plumbing.NewRemoteReferenceName(r.name, r.branch.Short())
}

func (r *remote) remember(tip plumbing.Hash) error {
	return r.cache.SetReference(plumbing.NewHashReference(r.branch, tip))
}

// unpack stores a pack's commits, trees and small text files, and lets the rest
// stream past. go-git's own parser would hold each file whole in memory.
func unpack(pack io.Reader, store storer.EncodedObjectStorer) error {
	scanner := packfile.NewScanner(pack)
	_, count, err := scanner.Header()
	if err != nil {
		return err
	}
	kept := map[int64]plumbing.Hash{} // by offset
	var buffer bytes.Buffer
	for range count {
		header, err := scanner.NextObjectHeader()
		if err != nil {
			return err
		}
		kind, wanted := header.Type, header.Type == plumbing.TreeObject || header.Length <= maxFileSize
		var base plumbing.EncodedObject
		if kind.IsDelta() {
			if kind == plumbing.OFSDeltaObject {
				header.Reference = kept[header.OffsetReference]
			}
			base, err = store.EncodedObject(plumbing.AnyObject, header.Reference)
			wanted = wanted && err == nil
		}
		if !wanted {
			if _, _, err := scanner.NextObject(io.Discard); err != nil {
				return err
			}
			continue
		}
		buffer.Reset()
		if _, _, err := scanner.NextObject(&buffer); err != nil {
			return err
		}
		data := buffer.Bytes()
		if base != nil {
			kind = base.Type()
			if data, err = patch(base, data); err != nil {
				return err
			}
		}
		if kind == plumbing.BlobObject && bytes.IndexByte(data, 0) >= 0 {
			continue
		}
		if kept[header.Offset], err = put(store, kind, data); err != nil {
			return err
		}
	}
	_, err = scanner.Checksum()
	return err
}

func patch(base plumbing.EncodedObject, delta []byte) ([]byte, error) {
	source, err := contents(base)
	if err != nil {
		return nil, err
	}
	return packfile.PatchDelta(source, delta)
}
