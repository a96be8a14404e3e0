package pull

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/adrg/xdg"

	"github.com/ingeotec/acervo/internal/base/digest"
	"github.com/ingeotec/acervo/internal/release"
	"github.com/ingeotec/acervo/internal/release/collection"
	"github.com/ingeotec/acervo/internal/release/signing"
	"github.com/ingeotec/acervo/internal/storage/origin"
)

// A mirror is a folder mirror of the collection "notes", which a test signs for.
type mirror struct {
	*testing.T
	dir    string
	secret signing.Secret
	index  release.Index
}

// files are a release's artifacts, by path. They have one folder and suffix.
type files map[string]string

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// forgetPins makes the test a user who has pulled nothing.
func forgetPins(t *testing.T) {
	t.Setenv("XDG_CONFIG_HOME", t.TempDir())
	t.Setenv("XDG_STATE_HOME", t.TempDir())
	t.Setenv("ACERVO_DATA", t.TempDir())
	xdg.Reload()
}

func newMirror(t *testing.T, text string) *mirror {
	m := &mirror{T: t, dir: t.TempDir()}
	m.index = release.Index{Format: release.FormatVersion, Collection: "notes", Aliases: map[string]string{}}
	m.rotate()
	m.publish("v1", files{"text/A.txt": text})
	return m
}

// clone copies a mirror and its key, as a backup or a thief would.
func (m *mirror) clone() *mirror {
	c := &mirror{T: m.T, dir: m.TempDir(), secret: m.secret, index: m.index}
	c.index.Keys, c.index.Releases = slices.Clone(m.index.Keys), slices.Clone(m.index.Releases)
	must(m.T, os.CopyFS(c.dir, os.DirFS(m.dir)))
	return c
}

func (m *mirror) key() string { return m.secret.Public() }

func (m *mirror) rotate() {
	next, err := signing.NewSecret()
	must(m.T, err)
	key := release.Key{Public: next.Public()}
	if len(m.index.Keys) > 0 {
		key.Endorsement = m.secret.Endorse(key.Public)
	}
	m.secret, m.index.Keys = next, append(m.index.Keys, key)
	m.reindex()
}

func (m *mirror) publish(name string, artifacts files) {
	paths := slices.Sorted(maps.Keys(artifacts))
	pattern := filepath.Dir(paths[0]) + "/{region}" + filepath.Ext(paths[0])
	definition, err := collection.Parse("notes.yaml", fmt.Appendf(nil,
		`{name: notes, regions: [{code: A}, {code: B}], kinds: [{name: text, format: bytes, optional: true, path: %q}]}`, pattern))
	must(m.T, err)
	manifest := release.Manifest{Format: release.FormatVersion, Collection: "notes", Release: name, Definition: definition}
	all := files{release.ReadmeFile: name}
	for _, path := range paths {
		cell, err := release.CellOf(definition, path)
		must(m.T, err)
		manifest.Artifacts = append(manifest.Artifacts, release.Artifact{Path: path, Cell: cell, Ref: digest.RefOf([]byte(artifacts[path]))})
		all[path] = artifacts[path]
	}
	data, err := json.Marshal(manifest)
	must(m.T, err)
	all[release.ManifestFile] = string(data)

	sums := release.Sums{}
	for path, text := range all {
		sums[path] = digest.Of([]byte(text))
	}
	all[release.SumsFile] = string(sums.Bytes())
	all[release.SignatureFile] = string(m.secret.Sign(signing.ReleaseClaim("notes", name), sums.Bytes()))
	for path, text := range all {
		write(m.T, filepath.Join(m.release(name), path), text)
	}
	m.index.Releases = append(m.index.Releases, release.Entry{Name: name, Sums: digest.Of(sums.Bytes())})
	m.reindex()
}

func (m *mirror) withdraw(text string) {
	m.index.Withdrawals = append(m.index.Withdrawals, release.Withdrawal{Digest: digest.Of([]byte(text)), Reason: "asked"})
	m.reindex()
}

func (m *mirror) reindex() {
	m.index.Sequence++
	body, err := json.Marshal(m.index)
	must(m.T, err)
	write(m.T, filepath.Join(m.dir, "notes", release.IndexFile), string(body))
	write(m.T, filepath.Join(m.dir, "notes", origin.IndexSignature), string(m.secret.Sign(signing.IndexClaim("notes"), body)))
}

func (m *mirror) release(name string) string { return filepath.Join(m.dir, "notes", name) }

func write(t *testing.T, name, text string) {
	must(t, os.MkdirAll(filepath.Dir(name), 0o755))
	must(t, os.WriteFile(name, []byte(text), 0o644))
}

// pullFrom fills in what the request leaves out: the release v1, and a new folder.
func pullFrom(t *testing.T, request Request, mirrors ...*mirror) error {
	request.Collection, request.Say = "notes", t.Logf
	if request.Release == "" {
		request.Release = "v1"
	}
	if request.To == "" {
		request.To = t.TempDir()
	}
	for _, m := range mirrors {
		o, err := origin.Parse(m.dir, "notes")
		must(t, err)
		request.Origins = append(request.Origins, o)
	}
	_, err := Pull(t.Context(), request)
	return err
}

func verify(t *testing.T, dir, key string) error {
	v, err := Verify(t.Context(), dir, key, nil)
	if err == nil && !v.OK {
		err = fmt.Errorf("not whole: %+v", v)
	}
	return err
}

func refused(t *testing.T, err, class error, words string) {
	t.Helper()
	if !errors.Is(err, class) || !strings.Contains(err.Error(), words) {
		t.Errorf("got %v, want a refusal with %q", err, words)
	}
}

// holds checks that a folder has these artifacts, and no others.
func holds(t *testing.T, dir string, want files) {
	t.Helper()
	names, _ := filepath.Glob(filepath.Join(dir, "[a-z]*", "*"))
	got := files{}
	for _, name := range names {
		data, _ := os.ReadFile(name)
		path, _ := filepath.Rel(dir, name)
		got[filepath.ToSlash(path)] = string(data)
	}
	if !maps.Equal(got, want) {
		t.Errorf("the folder holds %v, want %v", got, want)
	}
}
