package origin

import (
	"cmp"
	"context"
	"io"
	"os"
	"strings"

	"github.com/ingeotec/acervo/internal/storage/hub"
)

// A hubRepo is a collection's repo on a Hugging Face Hub, where a release is a
// tag and the index lies on main.
type hubRepo struct{ *hub.Repo }

// hubEndpoint is the only Hub that is shown the user's token.
func hubEndpoint() string {
	return strings.TrimRight(cmp.Or(os.Getenv("HF_ENDPOINT"), hub.DefaultEndpoint), "/")
}

// hubID returns the repo that a URL names: hf://OWNER/NAME, hf://datasets/OWNER/NAME, or the address of its page.
func hubID(root string) (id string, ok bool) {
	root = strings.TrimSuffix(strings.TrimRight(root, "/"), "/resolve/"+hub.Main)
	if id, ok = strings.CutPrefix(root, "hf://"); ok {
		return id, true
	}
	// HF_ENDPOINT may well be a daemon, whose /files/COLLECTION is no repo.
	id, ok = strings.CutPrefix(root, hubEndpoint()+"/")
	isModel := strings.Count(id, "/") == 1 && !strings.HasPrefix(id, "files/")
	return id, ok && (isModel || hub.IsDataset(id))
}

func newHubRepo(id, collection string) (Origin, error) {
	id = hub.RepoFor(id, collection)
	client, err := hub.NewClient(hubEndpoint(), hub.SavedToken, patience)
	if err != nil {
		return nil, err
	}
	if err := hub.CheckID(id); err != nil {
		return nil, err
	}
	return hubRepo{client.Repo(id)}, nil
}

func (r hubRepo) String() string { return r.URL() }

func (r hubRepo) Open(ctx context.Context, release, path string, part Range) (io.ReadCloser, error) {
	return r.Repo.Open(ctx, cmp.Or(release, hub.Main), path, part.Offset, cmp.Or(part.Length, -1))
}
