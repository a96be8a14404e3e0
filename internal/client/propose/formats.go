package propose

import (
	"errors"
	"io"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/ingeotec/acervo/internal/check"
	"github.com/ingeotec/acervo/internal/format/table"
	"github.com/ingeotec/acervo/internal/release"
)

// formatOf asks the formats which of them a file's name and first bytes suggest.
func formatOf(formats check.Formats, name string) (*check.Format, error) {
	base := cellKey(filepath.Base(name))
	head, err := headOf(name)
	if err != nil {
		return nil, err
	}
	unread := formats[slices.IndexFunc(formats, isUnread)]
	if holdsTweets(formats, unread, base, head) {
		return nil, errors.New("it seems to hold tweet text or user names; list it in " + release.IgnoreFile)
	}
	if format := formats.Sniff(base, head); format != nil {
		return format, nil
	}
	return unread, nil
}

// isUnread reports whether a format takes any bytes.
func isUnread(format *check.Format) bool { return format.Inspect == nil }

// isCard reports whether a format's files describe others, so that a release is whole without them.
func isCard(format *check.Format) bool { return format.Stale != nil && format.Habits.Folder == nil }

// isLoadedByName reports whether the Hub's clients load a format's cells: tables by region and variant, and folders by path.
func isLoadedByName(format *check.Format) bool { return format.Table || format.Habits.Folder != nil }

// holdsTweets reports whether the start of a file would be refused even if it were published unread.
func holdsTweets(formats check.Formats, unread *check.Format, name string, head []byte) bool {
	subject := check.Subject{Path: name, Size: int64(len(head)), Format: unread.Name}
	if len(head) == headSize {
		subject.Size++ // there is more
	}
	return len(formats.Screen(subject, head)) > 0
}

const headSize = 16 << 10

// headOf returns the first text of a file. That it may be damaged is for check to say.
func headOf(name string) ([]byte, error) {
	if info, err := os.Stat(name); err != nil || !info.Mode().IsRegular() {
		return nil, errors.New("it is not a regular file")
	}
	f, err := os.Open(name)
	if err != nil {
		return nil, errors.Unwrap(err)
	}
	defer f.Close()
	head, _ := io.ReadAll(io.LimitReader(table.Text(f), headSize))
	return head, nil
}

// wholeFolders asks the formats which folders are one thing each, such as a
// model. It returns the outermost of those, and the paths that lie in none.
func wholeFolders(formats check.Formats, paths []string) (folders []part, rest []string) {
	names := map[string][]string{}
	for _, p := range paths {
		names[path.Dir(p)] = append(names[path.Dir(p)], path.Base(p))
	}
	found := map[string]*check.Format{}
	for dir := range names {
		for _, format := range slices.Backward(formats) {
			if format.Habits.Folder != nil && format.Habits.Folder(names[dir]) {
				found[dir] = format
			}
		}
	}
	listed := map[string]bool{}
	for _, p := range paths {
		var outermost string
		for dir := p; dir != "."; {
			dir = path.Dir(dir)
			if found[dir] != nil {
				outermost = dir
			}
		}
		switch {
		case outermost == "":
			rest = append(rest, p)
		case !listed[outermost]:
			listed[outermost] = true
			folders = append(folders, part{path: outermost + "/", format: found[outermost]})
		}
	}
	return folders, rest
}
