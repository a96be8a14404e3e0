package hub

import "context"

// Refs lists the repo's branches and tags.
func (r *Repo) Refs(ctx context.Context) (refs Refs, err error) {
	err = r.get(ctx, r.api("refs"), &refs)
	return refs, err
}
