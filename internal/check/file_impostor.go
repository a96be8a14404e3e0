package check

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"html"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/ingeotec/acervo/internal/base/lazy"
	"github.com/ingeotec/acervo/internal/release"
	"github.com/ingeotec/acervo/internal/release/collection"
)

var (
	ruleEmpty   = ErrorRule("file/empty", "The file has no bytes.", "copy or download it again")
	ruleWebPage = ErrorRule("file/web-page", "The file is a web page, such as an error or a login form, saved under a data file's name.",
		"download the file itself")
	ruleServerError = ErrorRule("file/server-error", "The file is a server's error message, saved under a data file's name.",
		"download it again")
	ruleLFSPointer = ErrorRule("file/lfs-pointer", "The file is a Git LFS pointer, whose content was never fetched.",
		"run `git lfs pull`")
	ruleLink = ErrorRule("file/link", "The file holds only the path of another: it is a git-annex pointer, or a symbolic link that was checked out as text.",
		"run `git annex get`, or put the file itself in its place")
	// RulePickle is for a pickle that no format vouches for.
	RulePickle = ErrorRule("file/pickle", "The file is a Python pickle, which can run any code when it is loaded.",
		"save the data in a format that holds no code")
)

var (
	webPage    = lazy.Regexp(`(?is)^(<\?xml[^>]*>\s*)?(<!--.*?-->\s*)*<(!doctype html|html|head|body)[\s>]`)
	pageTitle  = lazy.Regexp(`(?i)<title[^>]*>([^<]*)<`)
	xmlBody    = lazy.Regexp(`^<(\?xml|Error>)`)
	statusLine = lazy.Regexp(`(?i)^([45]\d\d:? [a-z ]+|(entry |repository )?not found|forbidden|unauthorized|access denied)\.?$`)
	pathText   = lazy.Regexp(`^[\pL\pN_./][\pL\pN_./+@=~-]*$`)
	lfsPointer = lazy.Regexp(`(?s)^version https://git-lfs\.github\.com/spec/v1\r?\n.*oid (sha256:[0-9a-f]{64})\r?\nsize (\d+)`)
)

// reportImpostor reports what a failed download or a careless save leaves under
// a data file's name. It returns whether it found that, so that there is nothing to inspect.
func reportImpostor(f *File) bool {
	head, err := f.Reader.Peek(HeadSize)
	whole := errors.Is(err, io.EOF)
	text := bytes.TrimSpace(bytes.TrimPrefix(head, []byte("\ufeff")))
	extension := strings.ToLower(path.Ext(strings.TrimSuffix(f.Path, ".gz")))
	mayBeHTML := extension == ".html" || extension == ".htm"
	// Such as .jsonl and .geojson. A hidden name, such as .zarray, promises no type.
	mayBeJSON := strings.Contains(extension, "json") || extension == ".ipynb" || collection.IsHidden(path.Base(f.Path))
	format := f.formats.Get(f.Format)
	opaque := format.Inspect == nil || format.Mixed
	switch pointer := lfsPointer().FindSubmatch(text); {
	case whole && len(head) == 0 && isMarker(f.Subject):
		// There is nothing to report, and nothing to inspect.
	case whole && len(head) == 0:
		f.Add(ruleEmpty, 0, "the file is empty")
	case pointer != nil:
		f.Add(ruleLFSPointer, 0, "the file is a Git LFS pointer to %s, of %s bytes", pointer[1], pointer[2])
	case whole && isAnnexPointer(text):
		f.Add(ruleLink, 0, "the file is a git-annex pointer, whose content was never fetched")
	case whole && isLinkText(f.Path, string(head)):
		f.Add(ruleLink, 0, "the file holds only the path %.80q, as a symbolic link does when git checks it out as text", head)
	case webPage().Match(text) && !mayBeHTML:
		f.Add(ruleWebPage, 0, "the file is a web page%s", titled(text))
	case xmlBody().Match(text) && !opaque, whole && bytes.Contains(text, []byte("<Error><Code>")):
		f.Add(ruleServerError, 0, "the file is XML, such as a server sends in place of a file")
	case whole && statusLine().Match(text):
		f.Add(ruleServerError, 0, "the file says only %.60q", text)
	case whole && bytes.HasPrefix(text, []byte("{")) && json.Valid(text) && !mayBeJSON && !f.formats.suspect(text):
		f.Add(ruleServerError, 0, "the file is a small JSON object, such as a server sends in place of a file")
	case StartsAsPickle(head) && !format.Mixed && f.formats.Recognise(head) == nil:
		f.Add(RulePickle, 0, "the file is a Python pickle, which can run any code when it is loaded")
	default:
		return false
	}
	return true
}

// isAnnexPointer reports whether a text is one line that names an object of git-annex.
func isAnnexPointer(text []byte) bool {
	_, key, found := bytes.Cut(text, []byte("/annex/objects/"))
	return found && bytes.Contains(key, []byte("--")) && !bytes.Contains(text, []byte("\n"))
}

// isMarker reports whether a file is one that tools leave empty on purpose, such as __init__.py or _SUCCESS.
func isMarker(s Subject) bool {
	return s.Shape == collection.Folder && strings.HasPrefix(path.Base(s.Path), "_")
}

// StartsAsPickle looks for the opcode that names a protocol, from 2 to 5.
func StartsAsPickle(head []byte) bool {
	return len(head) > 2 && head[0] == 0x80 && head[1] >= 2 && head[1] <= 5
}

// minLinkName keeps a few bytes of data, which may spell a path by chance, from being called a link.
const minLinkName = 3

// isLinkText reports whether a file's whole text is a path, with no line end, that
// starts from a folder or leads to a file of the same type.
func isLinkText(name, text string) bool {
	fromFolder := strings.HasPrefix(text, "/") || strings.HasPrefix(text, "./") || strings.HasPrefix(text, "../")
	sameType := path.Ext(name) != "" && path.Ext(text) == path.Ext(name)
	if !fromFolder && !sameType {
		return false
	}
	return len(strings.Trim(text, "./")) >= minLinkName && pathText().MatchString(strings.ReplaceAll(text, " ", ""))
}

// nameTrueFormat adds to the first error of a file that its format could not
// read which other format it has, if its first bytes tell.
func nameTrueFormat(f *File, found *Format) {
	if found == nil || found.Name == f.Format || f.Facts != nil || f.forbidden() {
		return
	}
	if i := slices.IndexFunc(f.breaches, func(b breach) bool { return b.rule.Severity == release.Error }); i >= 0 {
		f.breaches[i].message = fmt.Sprintf("the file has the format %s, not %s: %s", found.Name, f.Format, f.breaches[i].message)
	}
}

func titled(page []byte) string {
	match := pageTitle().FindSubmatch(page)
	if match == nil {
		return ""
	}
	return fmt.Sprintf(" titled %.80q", strings.Join(strings.Fields(html.UnescapeString(string(match[1]))), " "))
}

// Impostor says what a download holds in place of the subject, such as an error
// page, or returns "".
func (formats Formats) Impostor(subject Subject, head []byte) string {
	f := &File{Subject: subject, Reader: bufio.NewReaderSize(bytes.NewReader(head), HeadSize), formats: formats}
	if !reportImpostor(f) || len(f.breaches) == 0 {
		return ""
	}
	return f.breaches[0].message
}
