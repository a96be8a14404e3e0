package sync

import (
	"context"
	"maps"
	"path"
	"slices"

	"github.com/ingeotec/acervo/catalog"
)

// A survey is what the last scrub saw of a local mirror, where one file may be linked into
// thousands of releases. With it, the next scrub asks about each file once, under any of its names.
//
// That misses nothing, since a name cannot be removed, renamed or given to another
// file without a change to its folder, and the folders are asked about too.
type survey struct {
	withdrawals int // in the index at the time
	releases    map[string]surveyedRelease
	files       map[localFile]surveyedFile
}

// A surveyedRelease had nothing wrong with it.
type surveyedRelease struct {
	replicas int
	paths    []string        // of its folders
	folders  map[string]Copy // as they were before its files were examined
}

type surveyedFile struct {
	release, path string
	size          int64
}

// takeSurvey returns the last survey of a mirror if all its files are as they were,
// or else an empty one. Only a quick scrub relies on it; the others ask about every name.
func (c *scrub) takeSurvey(ctx context.Context, t target, withdrawals int) (*survey, error) {
	if last, found := c.surveys.LoadAndDelete(t.id); found && c.quick {
		s := last.(*survey)
		unchanged, err := s.filesUnchanged(ctx, t)
		if err != nil {
			return nil, err
		}
		if unchanged && s.withdrawals == withdrawals {
			return s, nil
		}
	}
	return &survey{withdrawals, map[string]surveyedRelease{}, map[localFile]surveyedFile{}}, nil
}

func (s *survey) filesUnchanged(ctx context.Context, t target) (bool, error) {
	paths := map[string][]string{} // by release
	for _, file := range s.files {
		paths[file.release] = append(paths[file.release], file.path)
	}
	copies := map[string]map[string]Copy{}
	for release := range paths {
		held, err := t.Stat(ctx, t.at(release), paths[release])
		if err != nil {
			return false, err
		}
		copies[release] = held
	}
	for was, file := range s.files {
		if copies[file.release][file.path] != (Copy{Size: file.size, Version: was.version}) {
			return false, nil
		}
	}
	return true, nil
}

// vouchFor returns the number of a release's replicas if its folders are as they were, or else 0.
func (s *survey) vouchFor(ctx context.Context, t target, release string) (replicas int, err error) {
	was, found := s.releases[release]
	if !found {
		return 0, nil
	}
	folders, err := t.Stat(ctx, t.at(release), was.paths)
	if err != nil || !maps.Equal(folders, was.folders) {
		delete(s.releases, release)
		return 0, err
	}
	return was.replicas, nil
}

// surveyFolders asks about every folder on the way to some replicas of a release.
func surveyFolders(ctx context.Context, t target, release string, replicas []catalog.Replica) (surveyedRelease, error) {
	folders := map[string]bool{".": true}
	for _, r := range replicas {
		for folder := path.Dir(r.Path); !folders[folder]; folder = path.Dir(folder) {
			folders[folder] = true
		}
	}
	paths := slices.Collect(maps.Keys(folders))
	held, err := t.Stat(ctx, t.at(release), paths)
	return surveyedRelease{replicas: len(replicas), paths: paths, folders: held}, err
}

// add records a release, unless a file of it is neither sound nor rightly gone.
func (s *survey) add(release string, surveyed surveyedRelease, observations []observation) {
	for _, o := range observations {
		gone := o.Withdrawn && o.problem == missing
		if !gone && (!sound(o.Replica) || o.withheld != nil) {
			return
		}
	}
	s.releases[release] = surveyed
	for _, o := range observations {
		if !o.Withdrawn {
			s.files[localFile{o.Ref.Digest, o.Version}] = surveyedFile{release, o.Path, o.Ref.Size}
		}
	}
}
