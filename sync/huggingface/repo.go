package huggingface

import (
	"context"
	"strings"

	"github.com/ingeotec/acervo/internal/base/fault"
	"github.com/ingeotec/acervo/internal/storage/hub"
)

// claimFile names the collection in a repo whose own name does not, so that two
// collections never write their releases over each other's.
const claimFile = ".acervo-collection"

func claim(collection string) hub.Change { return hub.PutInline(claimFile, []byte(collection+"\n")) }

// prepare makes a collection's repo ready for commits.
func (m *Mirror) prepare(ctx context.Context, repo *hub.Repo, collection string) error {
	unclaimedAt, err := m.inspect(ctx, repo, collection)
	if hub.HasCode(err, hub.RepoNotFound) {
		if err = repo.Create(ctx, !m.public); err == nil {
			unclaimedAt, err = m.inspect(ctx, repo, collection)
		}
	}
	if err != nil || unclaimedAt == "" {
		return err
	}
	head := hub.CommitHead{Summary: "Keep this repo for " + collection, Parent: unclaimedAt}
	if _, err = repo.Commit(ctx, hub.Main, head, []hub.Change{claim(collection)}); err != nil {
		// Another release of the same collection may have got there first.
		if unclaimedAt, again := m.claimed(ctx, repo, collection); unclaimedAt == "" {
			return again
		}
	}
	return err
}

// inspect refuses a repo that is not as private or public as the settings say.
// Otherwise it answers as claimed does.
func (m *Mirror) inspect(ctx context.Context, repo *hub.Repo, collection string) (unclaimedAt string, err error) {
	switch info, err := repo.Info(ctx, hub.Main); {
	case err != nil:
		return "", err
	case !info.Private && !m.public:
		return "", fault.Conflict.Errorf("%s is public but the mirror is not, so nothing is sent; set `public: true`, or make the repo private", repo.ID)
	case info.Private && m.public:
		return "", fault.Conflict.Errorf("%s is private, so the mirror's links would fail; make the repo public, or remove `public: true`", repo.ID)
	}
	return m.claimed(ctx, repo, collection)
}

// claimed gives a fault.Conflict if the repo is another collection's. If it has
// yet to be claimed, it returns the commit at which main stands.
func (m *Mirror) claimed(ctx context.Context, repo *hub.Repo, collection string) (unclaimedAt string, err error) {
	if strings.Contains(m.pattern, hub.Placeholder) {
		return "", nil
	}
	main, err := repo.Tree(ctx, hub.Main)
	switch held, ok := main.Files[claimFile]; {
	case !ok:
		return main.Commit, err
	case held.OID != claim(collection).Entry().OID:
		return "", fault.Conflict.Errorf("%s holds another collection than %s; put %s in the mirror's `repo`", repo.ID, collection, hub.Placeholder)
	}
	return "", nil
}
