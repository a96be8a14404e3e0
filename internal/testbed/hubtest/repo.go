package hubtest

import (
	"cmp"
	"encoding/json"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/ingeotec/acervo/internal/base/digest"
	"github.com/ingeotec/acervo/internal/storage/hub"
)

type repo struct {
	id, kind string
	page     string // the path of its page
	private  bool
	commits  map[string]snapshot
	branches map[string]string
	tags     map[string]tag
	objects  map[digest.Digest]object
}

// A snapshot holds a commit's files, each as the change that put it there.
type snapshot map[string]hub.Change

type tag struct{ target, commit string }

func (h *Hub) create(r request) (any, error) {
	var body hub.CreateRequest
	if err := cmp.Or(r.authorize(true), r.decode(plainJSON, &body)); err != nil {
		return nil, err
	}
	created := &repo{
		id: cmp.Or(body.Owner, "acme") + "/" + body.Name, kind: cmp.Or(body.Type, "model"), private: body.Visibility == "private",
		commits: map[string]snapshot{}, branches: map[string]string{}, tags: map[string]tag{}, objects: map[digest.Digest]object{},
	}
	if hub.CheckID(created.id) != nil {
		return nil, refuse(http.StatusBadRequest, "Invalid repo name")
	}
	if created.page = "/" + created.id; created.kind == "dataset" {
		created.page = "/datasets" + created.page
	}
	answer := map[string]string{"url": r.endpoint() + created.page}
	if h.repos[strings.ToLower(created.page)] != nil {
		answer["error"] = "You already created this " + created.kind + " repo: " + created.id
		r.reply.WriteHeader(http.StatusConflict)
		return answer, nil
	}
	attributes := hub.Track("*.bin") + hub.Track("*.h5") + hub.Track("*.safetensors") + hub.Track("*.gz")
	created.advance(hub.Main, snapshot{hub.AttributesFile: hub.PutInline(hub.AttributesFile, []byte(attributes))})
	h.repos[strings.ToLower(created.page)] = created
	return answer, nil
}

// advance makes a commit of files on a branch.
func (r *repo) advance(branch string, files snapshot) string {
	id := randomHex(20)
	r.commits[id], r.branches[branch] = files, id
	return id
}

func (r *repo) resolve(revision string) (string, error) {
	revision = cmp.Or(revision, hub.Main)
	if id := cmp.Or(r.tags[revision].commit, r.branches[revision], revision); r.commits[id] != nil {
		return id, nil
	}
	return "", missing(hub.RevisionNotFound, "Invalid rev id: %s", revision)
}

// files lists the revision that the request names.
func (r request) files() (commit string, files []hub.Entry, err error) {
	commit, err = r.repo.resolve(r.PathValue("revision"))
	for _, path := range slices.Sorted(maps.Keys(r.repo.commits[commit])) {
		files = append(files, r.repo.commits[commit][path].Entry())
	}
	return commit, files, err
}

func info(r request) (any, error) {
	commit, files, err := r.files()
	siblings := []any{}
	for _, sibling := range hub.Siblings(files) {
		if strings.EqualFold(r.FormValue("blobs"), "true") {
			siblings = append(siblings, sibling)
		} else {
			siblings = append(siblings, map[string]string{"rfilename": sibling.Path})
		}
	}
	return struct {
		hub.Info
		Siblings []any `json:"siblings"`
	}{hub.Info{ID: r.repo.id, Commit: commit, Private: r.repo.private, Modified: time.Now().UTC().Truncate(time.Millisecond)}, siblings}, err
}

// A listed entry has a Xet hash, which looks like a SHA-256 of the file and is not.
type listed struct {
	hub.Entry
	XetHash string `json:"xetHash,omitempty"`
}

func xetHash(d digest.Digest) string { return digest.Of(d[:]).String() }

// pageOf returns the page that a request asks for, and links to the next.
// Pages are small, so that every listing has several.
func pageOf[T any](r request, items []T) []T {
	query := r.URL.Query()
	start, _ := strconv.Atoi(query.Get("cursor"))
	end := min(start+max(5, len(items)/4), len(items))
	if end < len(items) {
		query.Set("cursor", strconv.Itoa(end))
		r.reply.Header().Set("Link", "<"+r.endpoint()+r.URL.EscapedPath()+"?"+query.Encode()+`>; rel="next"`)
	}
	return items[min(start, end):end]
}

func tree(r request) (any, error) {
	_, files, err := r.files()
	if err != nil {
		return nil, err
	}
	dir, query := r.PathValue("path"), r.URL.Query()
	entries := hub.Under(hub.WithDirectories(files), dir, strings.EqualFold(query.Get("recursive"), "true"))
	if dir != "" && len(entries) == 0 {
		return nil, missing(hub.EntryNotFound, "%s does not exist", dir)
	}
	page := []listed{}
	for _, entry := range pageOf(r, entries) {
		page = append(page, listed{Entry: entry})
		if entry.LFS != nil {
			page[len(page)-1].XetHash = xetHash(entry.LFS.Digest)
		}
	}
	return page, nil
}

func pathsInfo(r request) (any, error) {
	_, files, err := r.files()
	if err := cmp.Or(err, r.ParseForm()); err != nil {
		return nil, err
	}
	return slices.DeleteFunc(hub.WithDirectories(files), func(e hub.Entry) bool { return !slices.Contains(r.Form["paths"], e.Path) }), nil
}

func refs(r request) (any, error) {
	refs := hub.NoRefs()
	for name, commit := range r.repo.branches {
		refs.AddBranch(name, commit)
	}
	for name, tag := range r.repo.tags {
		refs.AddTag(name, tag.target)
	}
	return refs, nil
}

var success = json.RawMessage(`{"success":true}`)

func checkRefName(name string) error {
	if name == "" || strings.ContainsAny(name, ` ~^:?*[\`) || strings.Contains(name, "..") ||
		strings.HasSuffix(name, ".") || strings.HasSuffix(name, ".lock") {
		return refuse(http.StatusBadRequest, "Invalid reference name: %s", name)
	}
	return nil
}

func createBranch(r request) (any, error) {
	var body hub.BranchRequest
	name := r.PathValue("branch")
	if err := cmp.Or(r.decode(plainJSON, &body), checkRefName(name)); err != nil {
		return nil, err
	}
	start, err := r.repo.resolve(body.From)
	switch {
	case err != nil:
		return nil, err
	case r.repo.branches[name] != "":
		return nil, refuse(http.StatusConflict, "Reference already exists")
	case body.Empty:
		r.repo.advance(name, snapshot{})
	default:
		r.repo.branches[name] = start
	}
	return success, nil
}

func deleteBranch(r request) (any, error) {
	name := r.PathValue("branch")
	if name == hub.Main {
		return nil, refuse(http.StatusForbidden, "Cannot delete main branch")
	}
	if r.repo.branches[name] == "" {
		return nil, missing(hub.RevisionNotFound, "Invalid rev id: %s", name)
	}
	delete(r.repo.branches, name)
	return success, nil
}

func createTag(r request) (any, error) {
	var body hub.TagRequest
	commit, err := r.repo.resolve(r.PathValue("revision"))
	if err := cmp.Or(err, r.decode(plainJSON, &body), checkRefName(body.Tag)); err != nil {
		return nil, err
	}
	if _, taken := r.repo.tags[body.Tag]; taken {
		return nil, refuse(http.StatusConflict, "Tag reference exists already")
	}
	created := tag{commit, commit}
	if body.Message != "" {
		created.target = randomHex(20)
	}
	r.repo.tags[body.Tag] = created
	return struct{}{}, nil
}

func deleteTag(r request) (any, error) {
	name := r.PathValue("tag")
	if _, ok := r.repo.tags[name]; !ok {
		return nil, missing(hub.RevisionNotFound, "Invalid rev id: %s", name)
	}
	delete(r.repo.tags, name)
	return struct{}{}, nil
}
