package collection

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	maxPattern = 190  // bytes, which with a region's code still fits a file name
	maxName    = 255  // bytes, as most file systems have it
	maxPath    = 1000 // the Hub's limit
)

// Readme is the path of a release's README.
const Readme = "README.md"

// reserved are the names of the files that acervo adds to a release, or to its repo on the Hub.
var reserved = []string{"manifest.json", "readme.md", "sha256sums", "sha256sums.minisig", ".huggingface.yaml"}

// isReserved reports whether a path is acervo's. The maintainer's own README takes the generated one's place.
func isReserved(file string) bool {
	top, _, _ := strings.Cut(file, "/")
	return file != Readme && slices.Contains(reserved, strings.ToLower(top))
}

// ValidateFilePath says why no release can have a file at a path. A path that
// passes stays inside any folder that it is joined to, and on one line of SHA256SUMS.
func ValidateFilePath(file string) error {
	switch {
	case len(file) > maxPath:
		return fmt.Errorf("it is longer than %d bytes", maxPath)
	case !utf8.ValidString(file):
		return errors.New("it is not in UTF-8")
	case strings.ContainsFunc(file, unicode.IsControl) || strings.Contains(file, `\`):
		return errors.New("it holds a backslash or a control character")
	}
	for name := range strings.SplitSeq(file, "/") {
		switch {
		case name == "":
			return errors.New("a part of it is empty")
		case isForbiddenName(name):
			return fmt.Errorf("the name %.60q has a meaning to the system, git, the Hub or acervo", name)
		case len(name) > maxName:
			return fmt.Errorf("a part of it is longer than %d bytes", maxName)
		}
	}
	return nil
}

var marksFilled = strings.NewReplacer(regionMark, "X", numberMark, "1", shardMark, "0")

// exampleOf returns a file's path that fits a pattern.
func exampleOf(pattern string) string {
	example := marksFilled.Replace(strings.TrimPrefix(pattern, topFolder))
	if shapeOf(pattern) == Folder {
		return example + "file"
	}
	return example
}

// ValidatePath says why a kind cannot have a path, which may hold {region}, and
// either {n}, * or a last slash.
func ValidatePath(pattern string) error {
	example, shape := exampleOf(pattern), shapeOf(pattern)
	unfit := ValidateFilePath(example)
	switch {
	case pattern == topFolder:
		return nil
	case strings.HasPrefix(pattern, topFolder), strings.ContainsAny(example, "{}"), len(example) > maxPattern:
		return fmt.Errorf("path %.200q: want a relative path of up to %d bytes, with {region}, {n} and * as its only marks; "+
			"only the whole of the top folder starts with ./", pattern, maxPattern)
	case unfit != nil:
		return fmt.Errorf("path %q: %w; choose another, relative to the collection's folder", pattern, unfit)
	case strings.Contains(pattern, "**"), shape == Folder && strings.Contains(pattern, shardMark):
		return fmt.Errorf("path %q: * stands for part of one name; to take a whole folder, give its name and a last /", pattern)
	case strings.Contains(path.Dir(pattern), numberMark):
		return fmt.Errorf("path %q: {n} can only stand in the file's name", pattern)
	case shape == Shards && strings.Contains(pattern, numberMark):
		return fmt.Errorf("path %q: {n} cannot stand beside *; write * for it too", pattern)
	}
	return nil
}
