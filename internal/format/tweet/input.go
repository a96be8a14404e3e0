package tweet

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/ingeotec/acervo/internal/base/fault"
)

// Stdin is the path that stands for standard input.
const Stdin = "-"

// An Input is the files to be read.
type Input struct {
	Size int64 // of all of them, or 0 if one is a pipe

	files   []string
	stdin   io.Reader
	piped   bool
	entered map[string]bool // folders, by real path
}

// Find lists the given files, and those anywhere under the given folders. It
// follows symbolic links, and passes over hidden files and folders.
func Find(paths []string, stdin io.Reader) (*Input, error) {
	in := &Input{stdin: stdin, entered: map[string]bool{}}
	for _, name := range paths {
		if err := in.add(name, true); err != nil {
			if failure, ok := errors.AsType[*fs.PathError](err); ok {
				return nil, fault.Invalid.Errorf("%s: %w", failure.Path, failure.Err)
			}
			return nil, err
		}
	}
	if in.piped {
		in.Size = 0
	}
	return in, nil
}

func (in *Input) add(name string, given bool) error {
	if given && name == Stdin {
		if !in.entered[Stdin] {
			in.files = append(in.files, name)
		}
		in.piped, in.entered[Stdin] = true, true
		return nil
	}
	info, err := os.Stat(name)
	switch {
	case err != nil:
		return err
	case info.IsDir():
		return in.enter(name)
	case given || info.Mode().IsRegular():
		in.files, in.Size = append(in.files, name), in.Size+info.Size()
		in.piped = in.piped || !info.Mode().IsRegular()
	}
	return nil
}

func (in *Input) enter(dir string) error {
	resolved, err := filepath.EvalSymlinks(dir)
	if err != nil || in.entered[resolved] {
		return err
	}
	in.entered[resolved] = true
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		if err == nil && !hidden(entry.Name()) {
			err = in.add(filepath.Join(dir, entry.Name()), false)
		}
	}
	return err
}

func hidden(name string) bool { return strings.HasPrefix(name, ".") }
