package hub

import (
	"crypto/sha1"
	"encoding/json"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/ingeotec/acervo/internal/base/digest"
)

// Main is the branch that clients read when they name no revision.
const Main = "main"

// Headers of a reply to resolve.
const (
	CommitHeader     = "X-Repo-Commit"
	LinkedETagHeader = "X-Linked-Etag"
	LinkedSizeHeader = "X-Linked-Size"
)

// The media types of the requests that are not plain JSON.
const (
	LFSMediaType    = "application/vnd.git-lfs+json"
	CommitMediaType = "application/x-ndjson"
)

// Info describes a repo at one revision.
type Info struct {
	ID       string    `json:"id"`
	Commit   string    `json:"sha"`
	Private  bool      `json:"private"`
	Modified time.Time `json:"lastModified"` // clients read only UTC
	Siblings []Sibling `json:"siblings"`
}

// A Sibling is a file as Info lists it.
type Sibling struct {
	Path string      `json:"rfilename"`
	Size int64       `json:"size"`
	OID  string      `json:"blobId"`
	LFS  *SiblingLFS `json:"lfs,omitempty"`
}

// SiblingLFS is LFS under the keys that Info uses.
type SiblingLFS struct {
	Digest      digest.Digest `json:"sha256"`
	Size        int64         `json:"size"`
	PointerSize int           `json:"pointerSize"`
}

// Siblings describes files for Info.
func Siblings(files []Entry) []Sibling {
	siblings := make([]Sibling, len(files))
	for i, f := range files {
		siblings[i] = Sibling{f.Path, f.Size, f.OID, (*SiblingLFS)(f.LFS)}
	}
	return siblings
}

// The types of an Entry.
const (
	File      = "file"
	Directory = "directory"
)

// An Entry is a file or directory in a listing.
type Entry struct {
	Type string `json:"type"`
	Path string `json:"path"`
	Size int64  `json:"size"`
	OID  string `json:"oid"` // git's SHA-1 of the content, or of the pointer if LFS is set
	LFS  *LFS   `json:"lfs,omitempty"`

	LastCommit *Commit `json:"lastCommit,omitempty"` // in an expanded listing
}

// A Commit is one step of a repo's history.
type Commit struct {
	ID      string    `json:"id"`
	Title   string    `json:"title"`
	Message string    `json:"message"`
	Date    time.Time `json:"date"`    // clients read only UTC
	Authors []Author  `json:"authors"` // clients cannot read a nil list
}

// An Author is the account that made a commit.
type Author struct {
	User string `json:"user"`
}

// LFS describes a file whose bytes lie outside git. On the Hub, the digest is
// only what the uploader declared.
type LFS struct {
	Digest      digest.Digest `json:"oid"`
	Size        int64         `json:"size"`
	PointerSize int           `json:"pointerSize"`
}

// Ref identifies the bytes.
func (l *LFS) Ref() digest.Ref { return digest.Ref{Size: l.Size, Digest: l.Digest} }

// A StoredObject is an LFS object in the listing of a repo's storage.
type StoredObject struct {
	Digest digest.Digest `json:"fileOid"`
	Size   int64         `json:"size"`
}

// InlineEntry returns the entry of a file that git holds itself.
func InlineEntry(path string, content []byte) Entry {
	return Entry{Type: File, Path: path, Size: int64(len(content)), OID: blobID(content)}
}

// LFSEntry returns the entry of a file for which git holds a pointer.
func LFSEntry(path string, ref digest.Ref) Entry {
	pointer := fmt.Appendf(nil, "version https://git-lfs.github.com/spec/v1\noid sha256:%s\nsize %d\n", ref.Digest, ref.Size)
	return Entry{Type: File, Path: path, Size: ref.Size, OID: blobID(pointer), LFS: &LFS{ref.Digest, ref.Size, len(pointer)}}
}

func blobID(content []byte) string {
	return fmt.Sprintf("%x", sha1.Sum(fmt.Appendf(nil, "blob %d\x00%s", len(content), content)))
}

// WithDirectories returns files and the directories that they imply, by path.
// A directory's id stands for its name alone.
func WithDirectories(files []Entry) []Entry {
	entries := append([]Entry{}, files...)
	seen := map[string]bool{".": true}
	for _, f := range files {
		for dir := path.Dir(f.Path); !seen[dir]; dir = path.Dir(dir) {
			seen[dir] = true
			entries = append(entries, Entry{Type: Directory, Path: dir, OID: blobID([]byte(dir))})
		}
	}
	slices.SortFunc(entries, func(a, b Entry) int { return strings.Compare(a.Path, b.Path) })
	return entries
}

// Under returns the entries in dir, which is empty for the root.
func Under(entries []Entry, dir string, recursive bool) []Entry {
	if dir != "" {
		dir += "/"
	}
	return slices.DeleteFunc(slices.Clone(entries), func(e Entry) bool {
		rest, ok := strings.CutPrefix(e.Path, dir)
		tooDeep := !recursive && strings.Contains(rest, "/")
		return !ok || tooDeep
	})
}

// Refs lists a repo's branches and tags. Clients cannot read a nil list.
type Refs struct {
	Branches []Ref `json:"branches"`
	Tags     []Ref `json:"tags"`
	Converts []Ref `json:"converts"`
	Pulls    []Ref `json:"pullRequests"`
}

// NoRefs returns Refs to add to.
func NoRefs() Refs { return Refs{[]Ref{}, []Ref{}, []Ref{}, []Ref{}} }

// AddBranch lists a branch.
func (r *Refs) AddBranch(name, commit string) {
	r.Branches = append(r.Branches, Ref{name, "refs/heads/" + name, commit})
}

// AddTag lists a tag.
func (r *Refs) AddTag(name, target string) {
	r.Tags = append(r.Tags, Ref{name, "refs/tags/" + name, target})
}

// A Ref is a branch or a tag.
type Ref struct {
	Name   string `json:"name"`
	Ref    string `json:"ref"`
	Target string `json:"targetCommit"` // for an annotated tag, the tag object and not a commit
}

// The bodies of the requests that change a repo, and of their replies.
type (
	// CreateRequest makes a repo.
	CreateRequest struct {
		Name       string `json:"name"`
		Owner      string `json:"organization"`
		Type       string `json:"type"`
		Visibility string `json:"visibility"`
	}
	// BranchRequest makes a branch, from a revision or with no files.
	BranchRequest struct {
		From  string `json:"startingPoint,omitempty"`
		Empty bool   `json:"emptyBranch,omitempty"`
	}
	// TagRequest makes a tag. A message makes it an annotated one.
	TagRequest struct {
		Tag     string `json:"tag"`
		Message string `json:"message,omitempty"`
	}
	// CardRequest asks whether a README's front matter is valid.
	CardRequest struct {
		Content  string `json:"content"`
		RepoType string `json:"repoType"`
	}
	// EraseRequest destroys LFS objects. Left out, RewriteHistory would be true.
	EraseRequest struct {
		Deletions struct {
			Digests        []digest.Digest `json:"sha"`
			RewriteHistory bool            `json:"rewriteHistory"`
		} `json:"deletions"`
	}

	// Preupload asks how files are to be sent, and is also the answer.
	Preupload struct {
		Files      []PreuploadFile `json:"files"`
		Attributes string          `json:"gitAttributes,omitempty"` // in place of the branch's own
	}
	// PreuploadFile is one file in a Preupload.
	PreuploadFile struct {
		Path   string `json:"path"`
		Size   int64  `json:"size"`
		Sample []byte `json:"sample"` // the first 512 bytes
		Mode   string `json:"uploadMode,omitempty"`
		Ignore *bool  `json:"shouldIgnore,omitempty"`
		OID    string `json:"oid,omitempty"` // of what the path holds now
	}

	// Batch asks where LFS objects are to be sent, and is also the answer.
	Batch struct {
		Operation string   `json:"operation,omitempty"`
		Transfers []string `json:"transfers,omitempty"`
		HashAlgo  string   `json:"hash_algo,omitempty"`
		Objects   []Object `json:"objects"`
	}
	// Object is one object in a Batch. An answer without actions says that it is stored.
	Object struct {
		Digest  digest.Digest     `json:"oid"`
		Size    int64             `json:"size"`
		Actions map[string]Action `json:"actions,omitempty"` // "upload" and "verify"
		Error   *ObjectError      `json:"error,omitempty"`
	}
	// ObjectError refuses one object of a Batch.
	ObjectError struct {
		Status  int    `json:"code"`
		Message string `json:"message"`
	}
	// Action is a URL to call. In a multipart upload, it takes the Completion,
	// and Header holds "chunk_size" and each part's URL by its number.
	Action struct {
		URL    string            `json:"href"`
		Header map[string]string `json:"header,omitempty"`
	}
	// Completion joins the parts of an upload.
	Completion struct {
		Digest digest.Digest `json:"oid"`
		Parts  []Part        `json:"parts"`
	}
	// Part is one part in a Completion.
	Part struct {
		Number int    `json:"partNumber"`
		ETag   string `json:"etag"`
	}

	// CommitLine is one line of a commit: a CommitHead, and then a Change each.
	CommitLine struct {
		Key   string          `json:"key"`
		Value json.RawMessage `json:"value"`
	}
	// CommitHead opens a commit, which is refused unless the branch is at Parent.
	CommitHead struct {
		Summary string `json:"summary"`
		Parent  string `json:"parentCommit,omitempty"`
	}
	// CommitReply names the commit that was made.
	CommitReply struct {
		Commit string `json:"commitOid"`
		URL    string `json:"commitUrl"`
	}
)

// Track returns the line of a .gitattributes file that sends a pattern's files to LFS.
func Track(pattern string) string {
	return strings.ReplaceAll(pattern, " ", "[[:space:]]") + " filter=lfs diff=lfs merge=lfs -text\n"
}

// AttributesFile is the file in which the Hub keeps such lines. It adds to it at each commit.
const AttributesFile = ".gitattributes"

// The ways in which a file is sent.
const (
	ModeInline = "regular"
	ModeLFS    = "lfs"
)

// A Change is what a commit does to one path.
type Change struct {
	Key      string        `json:"-"`
	Path     string        `json:"path"`
	Encoding string        `json:"encoding,omitempty"`
	Content  []byte        `json:"content,omitzero"`
	Algo     string        `json:"algo,omitempty"`
	Digest   digest.Digest `json:"oid,omitzero"`
	Size     int64         `json:"size,omitempty"`
}

// The keys of a CommitLine.
const (
	KeyHead   = "header"
	KeyInline = "file"
	KeyLFS    = "lfsFile"
	KeyDelete = "deletedFile"
)

// PutInline sets a path to content that the commit carries.
func PutInline(path string, content []byte) Change {
	return Change{Key: KeyInline, Path: path, Encoding: "base64", Content: append([]byte{}, content...)}
}

// PutLFS sets a path to an object that has been uploaded.
func PutLFS(path string, ref digest.Ref) Change {
	return Change{Key: KeyLFS, Path: path, Algo: "sha256", Digest: ref.Digest, Size: ref.Size}
}

// Delete removes a path, which must exist.
func Delete(path string) Change { return Change{Key: KeyDelete, Path: path} }

// Entry returns what the path is listed as after the change: nothing, for a deletion.
func (c Change) Entry() Entry {
	switch c.Key {
	case KeyInline:
		return InlineEntry(c.Path, c.Content)
	case KeyLFS:
		return LFSEntry(c.Path, digest.Ref{Size: c.Size, Digest: c.Digest})
	}
	return Entry{}
}
