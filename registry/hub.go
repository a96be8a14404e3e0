package registry

import (
	"bytes"
	"errors"
	"fmt"
	"net/http"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/gin-gonic/gin"

	"github.com/ingeotec/acervo/catalog"
	"github.com/ingeotec/acervo/internal/base/digest"
	"github.com/ingeotec/acervo/internal/base/fault"
	"github.com/ingeotec/acervo/internal/client/api"
	"github.com/ingeotec/acervo/internal/release"
	"github.com/ingeotec/acervo/internal/release/signing"
	"github.com/ingeotec/acervo/internal/render"
	"github.com/ingeotec/acervo/internal/storage/hub"
)

// To the Hub's clients, each collection is the model repo acervo/COLLECTION, and
// the dataset repo of that name. Releases are its tags, aliases its branches, and main is latest.
const hubOwner = "acervo"

// hubRoutes returns the routes of one type of repo, given where its API and its files start.
func (d *daemon) hubRoutes(apiRoot, filesRoot string) []route {
	repo := apiRoot + hubOwner + "/:collection"
	return []route{
		{get, repo, api.Anyone, asHub(d.hubInfo)},
		{get, repo + "/revision/*path", api.Anyone, asHub(d.hubInfo)},
		{get, repo + "/tree/*path", api.Anyone, asHub(d.hubTree)},
		{get, repo + "/refs", api.Anyone, asHub(d.hubRefs)},
		{get, repo + "/commits/*path", api.Anyone, asHub(d.hubCommits)},
		{get, repo + "/auth-check", api.Anyone, asHub(d.hubMayRead)},
		{get, repo + "/auth-check/write", api.Anyone, asHub(d.hubMayWrite)},
		{post, repo + "/paths-info/:revision", api.Anyone, asHub(d.hubPaths)},
		{get, filesRoot + hubOwner + "/:collection/resolve/:revision/*path", api.Anyone, asHub(d.hubResolve)},
	}
}

// isDatasetRoute reports whether a request names a dataset repo.
func isDatasetRoute(c *gin.Context) bool {
	return strings.Contains(c.FullPath(), "/"+hub.DatasetPrefix)
}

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
	asked := c.Request.URL.Path
	if strings.HasPrefix(asked, "/api/models/"+hubOwner+"/") || strings.HasPrefix(asked, "/api/datasets/"+hubOwner+"/") {
		return fault.NotFound.Errorf("acervo serves only the Hub's routes for listing and downloading")
	}
	return coded(hub.RepoNotFound, fault.NotFound.Errorf("the repos here are named %s/COLLECTION", hubOwner))
}

// A snapshot is a release as a commit of a repo.
type snapshot struct {
	*catalog.Release
	index     *signing.Index
	commit    string
	isDataset bool
}

// commitDigits is how many of a commit id's 40 digits come from the digest of
// the release's SHA256SUMS. The others count its withdrawn files, because
// clients keep a commit's list of files for ever. Older ids go on working.
const commitDigits = 36

func snapshotOf(r *catalog.Release, x *signing.Index) snapshot {
	s := snapshot{Release: r, index: x}
	withdrawn := map[digest.Digest]bool{}
	for _, a := range r.Artifacts {
		if s.isWithdrawn(a.Ref) {
			withdrawn[a.Digest] = true
		}
	}
	s.commit = commitID(r.Files[release.SumsFile].Digest, len(withdrawn))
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
	s.isDataset = isDatasetRoute(c)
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

// configs returns the file that tells the datasets library how to load the release, or nil if the repo has none.
func (s snapshot) configs() ([]byte, error) {
	if !s.isDataset {
		return nil, nil
	}
	return render.DatasetConfigs(s.Manifest, func(a release.Artifact) bool { return s.isWithdrawn(a.Ref) })
}

func (s snapshot) isWithdrawn(ref digest.Ref) bool {
	_, withdrawn := s.index.Withdrawn(ref.Digest)
	return withdrawn
}

// files lists the wanted files as ones in LFS, which is how clients learn their SHA-256.
func (s snapshot) files(wanted func(file string) bool) ([]hub.Entry, error) {
	var files []hub.Entry
	for file, ref := range s.Files {
		if wanted(file) && !s.isWithdrawn(ref) {
			files = append(files, hub.LFSEntry(file, ref))
		}
	}
	if wanted(render.ConfigsFile) {
		configs, err := s.configs()
		if err != nil {
			return nil, err
		}
		if configs != nil {
			files = append(files, hub.LFSEntry(render.ConfigsFile, digest.RefOf(configs)))
		}
	}
	slices.SortFunc(files, func(a, b hub.Entry) int { return strings.Compare(a.Path, b.Path) })
	return files, nil
}

func (d *daemon) hubInfo(c *gin.Context) error {
	s, err := d.snapshot(c, pathParam(c))
	if err != nil {
		return err
	}
	files, err := s.files(func(string) bool { return true })
	return reply(c, hub.Info{ID: hubOwner + "/" + s.Collection, Commit: s.commit, Modified: s.Published.UTC(), Siblings: hub.Siblings(files)}, err)
}

func (d *daemon) hubTree(c *gin.Context) error {
	revision, dir, _ := strings.Cut(pathParam(c), "/")
	s, err := d.snapshot(c, revision)
	if err != nil {
		return err
	}
	recursive, _ := strconv.ParseBool(c.Query("recursive"))
	dir = strings.Trim(dir, "/")
	files, err := s.files(func(file string) bool { return strings.HasPrefix(file, dir) })
	if err != nil {
		return err
	}
	entries := hub.Under(hub.WithDirectories(files), dir, recursive)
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
	asked := map[string]bool{}
	for _, name := range request.Paths {
		asked[name] = true
	}
	files, err := s.files(func(file string) bool {
		for !asked[file] && file != "." {
			file = path.Dir(file)
		}
		return asked[file]
	})
	entries := slices.DeleteFunc(hub.WithDirectories(files), func(e hub.Entry) bool { return !asked[e.Path] })
	return reply(c, s.expand(c, entries), err)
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
	if pathParam(c) == render.ConfigsFile {
		configs, err := s.configs()
		if err != nil {
			return err
		}
		if configs != nil {
			d.send(c, render.ConfigsFile, digest.Of(configs), bytes.NewReader(configs))
			return nil
		}
	}
	return coded(hub.EntryNotFound, d.sendFile(c, s.Release, s.index, pathParam(c)))
}
