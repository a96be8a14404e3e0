package gitdoc

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rogpeppe/go-internal/diff"

	"github.com/ingeotec/acervo/internal/base/fault"
	"github.com/ingeotec/acervo/internal/base/loopback"
	"github.com/ingeotec/acervo/internal/render"
	"github.com/ingeotec/acervo/internal/storage/gitrepo"
)

// usualFiles are where GitHub and GitHub Pages look for a front page.
var usualFiles = []string{"README.md", "index.md", "docs/README.md", "docs/index.md"}

// An Update brings one page of a repository to what a release says.
type Update struct {
	Release *Subject
	Repo    *gitrepo.Repo
	File    string // by default, the one of usualFiles that has a block or a table to adopt

	contents map[string]Content // by block, since a push may start over
}

// An Outcome says what an Update did, or would do.
type Outcome struct {
	File    string   `json:"file"`
	Changed []string `json:"changed"` // blocks
	Moved   []Move   `json:"moved,omitempty"`
	gitrepo.Result
	Diff     string   `json:"diff,omitempty"` // from Check
	Warnings []string `json:"warnings"`
}

func (o Outcome) String() string {
	what := o.File
	if len(o.Changed) > 0 {
		what += " (" + strings.Join(o.Changed, ", ") + ")"
	}
	switch {
	case o.Commit == "":
		return o.File + " is up to date"
	case o.Refusal != "":
		return fmt.Sprintf("pushed %s as %.7s to the new branch %s, for you to merge, since the remote said: %s", what, o.Commit, o.Branch, o.Refusal)
	case o.Pushed:
		return fmt.Sprintf("pushed %s as %.7s to %s", what, o.Commit, o.Branch)
	}
	return fmt.Sprintf("committed %s as %.7s on %s", what, o.Commit, o.Branch)
}

// Check writes nothing, and gives the difference that an update would make.
func (u *Update) Check(ctx context.Context) (o Outcome, err error) {
	err = u.Repo.View(ctx, func(read gitrepo.Reader) error {
		change, err := u.edit(ctx, false, &o)(read)
		if err != nil {
			return err
		}
		for _, name := range slices.Sorted(maps.Keys(change.Files)) {
			old, err := read(name)
			if err != nil && !errors.Is(err, fs.ErrNotExist) {
				return err
			}
			if name == o.File {
				o.Diff += string(diff.Diff("a/"+name, old, "b/"+name, change.Files[name]))
			} else if !bytes.Equal(bytes.ReplaceAll(old, []byte("\r\n"), []byte("\n")), change.Files[name]) {
				o.Diff += fmt.Sprintf("Files a/%[1]s and b/%[1]s differ\n", name)
			}
		}
		return nil
	})
	return o, err
}

// Commit makes the update in a checkout.
func (u *Update) Commit(ctx context.Context) (o Outcome, err error) {
	o.Result, err = u.Repo.Commit(u.edit(ctx, false, &o))
	return o, err
}

// Push makes the update on the remote.
func (u *Update) Push(ctx context.Context) (o Outcome, err error) {
	o.Result, err = u.Repo.Push(ctx, "acervo/"+u.Release.Release, u.edit(ctx, true, &o))
	return o, err
}

// edit returns the change to the repository. Each call of it fills in o afresh.
func (u *Update) edit(ctx context.Context, pushing bool, o *Outcome) gitrepo.Edit {
	return func(read gitrepo.Reader) (gitrepo.Change, error) {
		d, err := u.find(ctx, read)
		if err != nil {
			return gitrepo.Change{}, err
		}
		texts, files := map[string]string{}, map[string][]byte{}
		var links []string // all that acervo writes
		for _, p := range d.places {
			content, err := u.content(ctx, p.block)
			if err != nil {
				return gitrepo.Change{}, err
			}
			if content.Text != "" {
				texts[p.block] = content.Text
			}
			for name, data := range content.Files {
				files[path.Join(path.Dir(d.name), name)] = data
			}
			links = append(links, address.FindAllString(content.Text, -1)...)
		}
		page, changed := d.rewrite(texts)
		if d, err = parse(d.name, page); err != nil {
			return gitrepo.Change{}, err
		}
		page, moves, warnings := d.moveLinks(u.Release)
		files[d.name] = page
		for _, move := range moves {
			links = append(links, move.To)
		}
		// The lists are never nil, so that JSON has them as [].
		*o = Outcome{File: d.name, Changed: append([]string{}, changed...), Moved: moves, Warnings: append([]string{}, warnings...)}

		if i := slices.IndexFunc(links, loopback.URL); i >= 0 {
			problem := fmt.Sprintf("%s would link to %s, which works only on this machine; set public_url in the daemon's settings", d.name, links[i])
			if pushing {
				return gitrepo.Change{}, fault.Invalid.Errorf("nothing was pushed: %s", problem)
			}
			o.Warnings = append(o.Warnings, problem+", and run this again before you push")
		}
		return gitrepo.Change{Message: u.message(o), Files: files}, nil
	}
}

func (u *Update) content(ctx context.Context, block string) (content Content, err error) {
	content, ok := u.contents[block]
	if ok {
		return content, nil
	}
	if content, err = blocks[block](ctx, u.Release); err != nil {
		return content, fmt.Errorf("the %s block: %w", block, err)
	}
	if u.contents == nil {
		u.contents = map[string]Content{}
	}
	u.contents[block] = content
	return content, nil
}

// find reads the page.
func (u *Update) find(ctx context.Context, read gitrepo.Reader) (found *document, err error) {
	names := usualFiles
	if u.File != "" {
		if !filepath.IsLocal(u.File) {
			return nil, fault.Invalid.Errorf("%s is outside the repository; give the page's path in it", u.File)
		}
		names = []string{path.Clean(filepath.ToSlash(u.File))}
	}
	for _, name := range names {
		source, err := read(name)
		switch absent := errors.Is(err, fs.ErrNotExist); {
		case u.File == "" && (absent || errors.Is(err, gitrepo.ErrNotAFile)):
			continue
		case absent:
			return nil, fault.NotFound.Errorf("the repository has no committed file %s; commit it, or correct its path", name)
		case err != nil:
			return nil, err
		}
		d, err := u.open(ctx, name, source)
		switch {
		case err != nil:
			return nil, err
		case len(d.places) == 0:
		case found != nil:
			return nil, fault.Invalid.Errorf("both %s and %s could be the page; name the file", found.name, name)
		default:
			found = d
		}
	}
	if found == nil {
		return nil, fault.NotFound.Errorf("found no block, and no table to adopt, in %s; name the page's file, or commit the lines %s and %s where the table should go",
			strings.Join(names, ", "), opening("resources"), closing("resources"))
	}
	return found, nil
}

// open finds a page's blocks, and adopts the tables that the release can replace.
func (u *Update) open(ctx context.Context, name string, source []byte) (*document, error) {
	d, err := parse(name, source)
	if err != nil {
		return nil, err
	}
	for _, p := range d.places {
		if blocks[p.block] == nil {
			return nil, d.errorf(p.start, "no block is named %s; there are %s", p.block, strings.Join(Blocks(), ", "))
		}
	}
	c := u.Release.Definition
	columns := render.ResourcesOf(c, nil, nil).Columns
	if err := d.adopt("resources", func(header []string) (bool, []string) { return isResourcesHeader(c, columns, header) }); err != nil {
		return nil, err
	}
	if corpus, err := u.content(ctx, "corpus"); err != nil || corpus.Text == "" {
		return d, err
	}
	return d, d.adopt("corpus", func(header []string) (bool, []string) { return IsCorpusHeader(c, header) })
}

// message holds no reason that a person typed, since git hosts act on words such as "fixes #1" and "[skip ci]".
func (u *Update) message(o *Outcome) string {
	r := u.Release
	lines := []string{fmt.Sprintf("Update %s to %s %s", o.File, r.Collection, r.Release), ""}
	if len(o.Changed) > 0 {
		lines = append(lines, "Blocks rewritten: "+strings.Join(o.Changed, ", ")+".")
	}
	if len(o.Moved) > 0 {
		lines = append(lines, fmt.Sprintf("Links moved outside the blocks: %d.", len(o.Moved)))
	}
	if r.Changes != "" {
		lines = append(lines, fmt.Sprintf("Files since %s: %s.", r.Parent, r.Changes))
	}
	if r.Entry().Yank != nil {
		lines = append(lines, "The release is yanked.")
	}
	for _, a := range r.Artifacts {
		if r.Withdrawal(a) != nil {
			lines = append(lines, "Withdrawn: "+a.Path)
		}
	}
	return strings.TrimSpace(strings.Join(lines, "\n")) + "\n"
}
