package registry

import (
	"errors"
	"fmt"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/gin-gonic/gin"

	"github.com/ingeotec/acervo/catalog"
	"github.com/ingeotec/acervo/internal/base/digest"
	"github.com/ingeotec/acervo/internal/base/fault"
	"github.com/ingeotec/acervo/internal/release"
	"github.com/ingeotec/acervo/internal/release/signing"
	"github.com/ingeotec/acervo/internal/storage/hub"
)

// To the Hub's clients, each collection is the model repo acervo/COLLECTION.
// Releases are its tags, aliases its branches, and main is latest.
const (
	hubOwner = "acervo"
	aRepo    = "/api/models/" + hubOwner + "/:collection"
)

// asHub gives a route's errors the form that the Hub's clients read.
func asHub(handle handler) handler {
	return func(c *gin.Context) error {
		c.Header("Cache-Control", cacheNever)
		err := handle(c)
		if err != nil && !c.Writer.Written() {
			refusal, ok := errors.AsType[*hub.Error](err)
			if !ok {
				class, detail := explain(c, err)
				refusal = &hub.Error{Status: class.Status, Message: detail}
			}
			refusal.Write(c.Writer)
		}
		return err
	}
}

// coded marks something absent with the code that tells a client what it is.
func coded(code string, err error) error {
	if class := fault.Of(err); class == fault.NotFound || class == fault.Gone {
		return &hub.Error{Status: class.Status, Code: code, Message: err.Error()}
	}
	return err
}

// foreignRepo matches what the Hub's clients ask about repos that have no route here.
var foreignRepo = regexp.MustCompile(`^(/api/(models|datasets|spaces)/|(/[^/]+){1,3}/resolve/)`)

// noRepo answers such a request, which a plain 404 would make look like a network failure.
func noRepo(c *gin.Context) error {
	if strings.HasPrefix(c.Request.URL.Path, "/api/models/"+hubOwner+"/") {
		return fault.NotFound.Errorf("acervo serves only the Hub's routes for listing and downloading")
	}
	return coded(hub.RepoNotFound, fault.NotFound.Errorf("the repos here are models named %s/COLLECTION", hubOwner))
}

// A snapshot is a release as a commit of a repo.
type snapshot struct {
	*catalog.Release
	index  *signing.Index
	commit string
}

// commitDigits is how many of a commit id's 40 digits come from the digest of
// the release's SHA256SUMS. The others count its withdrawn files, because
// clients keep a commit's list of files for ever. Older ids go on working.
const commitDigits = 36

func snapshotOf(r *catalog.Release, x *signing.Index) snapshot {
	s := snapshot{Release: r, index: x}
	withdrawn := 0
	for _, w := range x.Withdrawals {
		if slices.ContainsFunc(r.Artifacts, func(a release.Artifact) bool { return a.Digest == w.Digest }) {
			withdrawn++
		}
	}
	s.commit = commitID(r.Files[release.SumsFile].Digest, withdrawn)
	return s
}

func commitID(sums digest.Digest, withdrawn int) string {
	return fmt.Sprintf("%s%04x", sums.String()[:commitDigits], uint16(withdrawn))
}

// hubIndex returns the index of the repo that a request names.
func (d *daemon) hubIndex(c *gin.Context) (*signing.Index, error) {
	x, err := d.catalog.Index(c.Request.Context(), c.Param("collection"))
	return x, coded(hub.RepoNotFound, err)
}

// snapshot finds a revision: a release, an alias, main or a commit id.
func (d *daemon) snapshot(c *gin.Context, revision string) (snapshot, error) {
	x, err := d.hubIndex(c)
	if err != nil {
		return snapshot{}, err
	}
	name, err := releaseAt(x, revision)
	if err != nil {
		return snapshot{}, coded(hub.RevisionNotFound, err)
	}
	r, err := d.catalog.ReleaseIn(c.Request.Context(), x, name)
	if err != nil {
		return snapshot{}, coded(hub.RevisionNotFound, err)
	}
	s := snapshotOf(r, x)
	if len(revision) == len(s.commit) && revision[:commitDigits] == s.commit[:commitDigits] {
		s.commit = revision // as it was before a withdrawal
	}
	return s, nil
}

// commitPrefix matches a commit id, or one shortened as git shortens them.
var commitPrefix = regexp.MustCompile(`^[0-9a-f]{7,40}$`)

// releaseAt returns the name of the release or alias that a revision stands for.
// As in git, a name counts before a shortened id.
func releaseAt(x *signing.Index, revision string) (string, error) {
	if revision == "" || revision == hub.Main {
		return release.Latest, nil
	}
	if x.Aliases[revision] != "" || !commitPrefix.MatchString(revision) {
		return revision, nil
	}
	prefix := revision[:min(len(revision), commitDigits)]
	var names []string
	for _, entry := range x.Releases {
		if entry.Name == revision {
			return revision, nil
		}
		if strings.HasPrefix(entry.Sums.String(), prefix) {
			names = append(names, entry.Name)
		}
	}
	if len(names) != 1 {
		return "", fault.NotFound.Errorf("%s starts the commit ids of %d releases; give a release's name, or its whole id", revision, len(names))
	}
	return names[0], nil
}

func commitOf(id, name string, published time.Time) hub.Commit {
	return hub.Commit{ID: id, Title: "Release " + name, Date: published.UTC(), Authors: []hub.Author{}}
}

// expand gives entries their last commit, if the request asks for it. A release is one commit, so it is that of them all.
func (s snapshot) expand(c *gin.Context, entries []hub.Entry) []hub.Entry {
	if asked, _ := strconv.ParseBool(c.Request.FormValue("expand")); asked {
		commit := commitOf(s.commit, s.Manifest.Release, s.Published)
		for i := range entries {
			entries[i].LastCommit = &commit
		}
	}
	return entries
}

// files lists every file as one in LFS, which is how clients learn its SHA-256.
func (s snapshot) files() (files []hub.Entry) {
	for _, path := range slices.Sorted(maps.Keys(s.Files)) {
		if _, withdrawn := s.index.Withdrawn(s.Files[path].Digest); !withdrawn {
			files = append(files, hub.LFSEntry(path, s.Files[path]))
		}
	}
	return files
}

func (d *daemon) hubInfo(c *gin.Context) error {
	s, err := d.snapshot(c, pathParam(c))
	if err != nil {
		return err
	}
	return reply(c, hub.Info{ID: hubOwner + "/" + s.Collection, Commit: s.commit, Modified: s.Published.UTC(), Siblings: hub.Siblings(s.files())}, nil)
}

func (d *daemon) hubTree(c *gin.Context) error {
	revision, dir, _ := strings.Cut(pathParam(c), "/")
	s, err := d.snapshot(c, revision)
	if err != nil {
		return err
	}
	recursive, _ := strconv.ParseBool(c.Query("recursive"))
	entries := hub.Under(hub.WithDirectories(s.files()), strings.Trim(dir, "/"), recursive)
	if len(entries) == 0 {
		return coded(hub.EntryNotFound, fault.NotFound.Errorf("%s has no folder %.200q", s.Manifest.Release, dir))
	}
	return reply(c, s.expand(c, entries), nil)
}

func (d *daemon) hubPaths(c *gin.Context) error {
	s, err := d.snapshot(c, c.Param("revision"))
	if err != nil {
		return err
	}
	var request struct {
		Paths []string `json:"paths" form:"paths" binding:"max=2000"`
	}
	c.Request.Body = http.MaxBytesReader(c.Writer, c.Request.Body, 1<<20)
	if c.ShouldBind(&request) != nil {
		return fault.Invalid.Errorf("the request's body must list up to 2,000 paths")
	}
	unasked := func(e hub.Entry) bool { return !slices.Contains(request.Paths, e.Path) }
	entries := slices.DeleteFunc(hub.WithDirectories(s.files()), unasked)
	return reply(c, s.expand(c, entries), nil)
}

func (d *daemon) hubRefs(c *gin.Context) error {
	x, err := d.hubIndex(c)
	if err != nil {
		return err
	}
	withdrawn, err := d.catalog.WithdrawnIn(c.Request.Context(), x.Collection)
	if err != nil {
		return err
	}
	refs := hub.NoRefs()
	for _, entry := range x.Releases {
		commit := commitID(entry.Sums, withdrawn[entry.Name])
		refs.AddTag(entry.Name, commit)
		for _, alias := range x.AliasesOf(entry.Name) {
			refs.AddBranch(alias, commit)
			if alias == release.Latest {
				refs.AddBranch(hub.Main, commit)
			}
		}
	}
	return reply(c, refs, nil)
}

// hubCommits gives a release's history: itself and the releases published before it, newest first.
func (d *daemon) hubCommits(c *gin.Context) error {
	s, err := d.snapshot(c, pathParam(c))
	if err != nil {
		return err
	}
	withdrawn, err := d.catalog.WithdrawnIn(c.Request.Context(), s.Collection)
	if err != nil {
		return err
	}
	var commits []hub.Commit
	for _, entry := range s.index.Releases {
		commits = append(commits, commitOf(commitID(entry.Sums, withdrawn[entry.Name]), entry.Name, entry.Published))
		if entry.Name == s.Manifest.Release {
			break
		}
	}
	slices.Reverse(commits)
	return reply(c, commits, nil)
}

// hubMayRead tells a client that it may read a repo.
func (d *daemon) hubMayRead(c *gin.Context) error {
	_, err := d.hubIndex(c)
	return reply(c, struct{}{}, err)
}

// hubMayWrite tells a client that it may not write to a repo.
func (d *daemon) hubMayWrite(c *gin.Context) error {
	if _, err := d.hubIndex(c); err != nil {
		return err
	}
	return fault.Forbidden.Errorf("the repos here take no uploads; make a release with `acervo publish`")
}

func (d *daemon) hubResolve(c *gin.Context) error {
	s, err := d.snapshot(c, c.Param("revision"))
	if err != nil {
		return err
	}
	c.Header(hub.CommitHeader, s.commit)
	return coded(hub.EntryNotFound, d.sendFile(c, s.Release, s.index, pathParam(c)))
}
