package hubtest

import (
	"bytes"
	"cmp"
	"encoding/json"
	"maps"
	"net/http"
	"path"
	"slices"
	"strings"

	"github.com/ingeotec/acervo/internal/storage/hub"
)

const (
	largestInline = 10 << 20
	largestCommit = 100 // changes; the Hub may run out of time for more
	largestFolder = 10_000
)

// head returns the commit at the tip of the branch that the request names.
func (r request) head() (string, error) {
	if id := r.repo.branches[r.PathValue("revision")]; id != "" {
		return id, nil
	}
	return "", missing(hub.RevisionNotFound, "Invalid rev id: %s", r.PathValue("revision"))
}

// tracked reports whether a .gitattributes file sends a path to LFS.
func tracked(attributes, name string) bool {
	for line := range strings.Lines(attributes) {
		pattern, rest, _ := strings.Cut(line, " ")
		pattern = strings.ReplaceAll(pattern, "[[:space:]]", " ")
		byBase, _ := path.Match(pattern, path.Base(name))
		if (byBase || pattern == name) && strings.Contains(rest, "filter=lfs") {
			return true
		}
	}
	return false
}

func preupload(r request) (any, error) {
	var body hub.Preupload
	head, err := r.head()
	if err := cmp.Or(err, r.decode(plainJSON, &body)); err != nil {
		return nil, err
	}
	files := r.repo.commits[head]
	attributes := cmp.Or(body.Attributes, string(files[hub.AttributesFile].Content))
	var answer hub.Preupload
	for _, file := range slices.Backward(body.Files) {
		if file.Sample == nil || int64(len(file.Sample)) != min(file.Size, hub.SampleSize) || len(body.Files) > 1000 {
			return nil, refuse(http.StatusUnprocessableEntity, "Invalid sample or count of files")
		}
		mode, now := hub.ModeInline, files[file.Path].Entry()
		if tracked(attributes, file.Path) || file.Size > largestInline || bytes.IndexByte(file.Sample, 0) >= 0 {
			mode = hub.ModeLFS
		}
		if now.LFS != nil {
			now.OID = now.LFS.Digest.String()
		}
		answer.Files = append(answer.Files, hub.PreuploadFile{Path: file.Path, Mode: mode, Ignore: new(false), OID: now.OID})
	}
	return answer, nil
}

func commit(r request) (any, error) {
	parent, err := r.head()
	if err != nil {
		return nil, err
	}
	var first hub.CommitLine
	var head hub.CommitHead
	lines := json.NewDecoder(r.Body)
	if r.Header.Get("Content-Type") != hub.CommitMediaType || lines.Decode(&first) != nil || first.Key != hub.KeyHead ||
		json.Unmarshal(first.Value, &head) != nil || head.Summary == "" || !lines.More() {
		return nil, refuse(http.StatusBadRequest, "A commit needs a header with a summary, and at least one change")
	}
	if head.Parent != "" && head.Parent != parent {
		return nil, refuse(http.StatusPreconditionFailed, "The branch was updated since you opened this page. Please refresh and try again.")
	}
	files := maps.Clone(r.repo.commits[parent])
	for count := 1; lines.More(); count++ {
		if count > largestCommit {
			return nil, refuse(http.StatusGatewayTimeout, "The commit took more than 60 seconds")
		}
		var line hub.CommitLine
		var change hub.Change
		if err := cmp.Or(lines.Decode(&line), json.Unmarshal(line.Value, &change)); err != nil {
			return nil, refuse(http.StatusBadRequest, "Invalid line: %v", err)
		}
		change.Key = line.Key
		if err := r.repo.apply(files, change); err != nil {
			return nil, err
		}
	}
	inFolder := map[string]int{}
	for name := range files {
		inFolder[path.Dir(name)]++
		if inFolder[path.Dir(name)] > largestFolder {
			return nil, refuse(http.StatusBadRequest, "Your push was rejected because it contains too many files per directory")
		}
	}
	id := r.repo.advance(r.PathValue("revision"), files)
	return hub.CommitReply{Commit: id, URL: r.endpoint() + r.repo.page + "/commit/" + id}, nil
}

func (r *repo) apply(files snapshot, change hub.Change) error {
	if slices.ContainsFunc(strings.Split(strings.TrimSuffix(change.Path, "/"), "/"), func(segment string) bool {
		return slices.Contains([]string{"", "..", ".git", ".cache"}, segment)
	}) {
		return refuse(http.StatusBadRequest, "Invalid path: %s", change.Path)
	}
	switch change.Key {
	case hub.KeyDelete, "deletedFolder":
		before := len(files)
		maps.DeleteFunc(files, func(path string, _ hub.Change) bool {
			return path == change.Path || change.Key != hub.KeyDelete && strings.HasPrefix(path, change.Path)
		})
		if len(files) == before {
			return missing(hub.EntryNotFound, "A file with this name doesn't exist")
		}
		return nil
	case hub.KeyInline:
		if change.Content == nil || change.Encoding != "base64" {
			return refuse(http.StatusBadRequest, "Invalid content of %s", change.Path)
		}
		if len(change.Content) > largestInline {
			return refuse(http.StatusBadRequest, "Your push was rejected because it contains files larger than 10 MiB")
		}
		if problem := cardProblem(string(change.Content)); change.Path == "README.md" && problem != "" {
			return refuse(http.StatusBadRequest, "Invalid metadata in README.md: %s", problem)
		}
	case hub.KeyLFS:
		stored, ok := r.objects[change.Digest]
		if change.Size = cmp.Or(change.Size, stored.size); !ok || change.Size != stored.size || change.Algo != "sha256" {
			return refuse(http.StatusBadRequest, "Your push was rejected because an LFS pointer pointed to a file that does not exist")
		}
		if attributes := string(files[hub.AttributesFile].Content); !tracked(attributes, change.Path) {
			files[hub.AttributesFile] = hub.PutInline(hub.AttributesFile, []byte(attributes+hub.Track(change.Path)))
		}
	default:
		return refuse(http.StatusBadRequest, "Invalid key: %s", change.Key)
	}
	files[change.Path] = change
	return nil
}
