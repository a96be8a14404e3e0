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
	"github.com/ingeotec/acervo/internal/release/collection"
)

var (
	ruleEmpty   = errorRule("file/empty", "The file has no bytes.", "copy or download it again")
	ruleWebPage = errorRule("file/web-page", "The file is a web page, such as an error or a login form, saved under a data file's name.",
		"download the file itself")
	ruleServerError = errorRule("file/server-error", "The file is a server's error message, saved under a data file's name.",
		"download it again")
	ruleLFSPointer = errorRule("file/lfs-pointer", "The file is a Git LFS pointer, whose content was never fetched.",
		"run `git lfs pull`")
	rulePickle = errorRule("file/pickle", "The file is a Python pickle, which can run any code when it is loaded.",
		"save the data in a format that holds no code")
)

var (
	webPage    = lazy.Regexp(`(?is)^(<\?xml[^>]*>\s*)?(<!--.*?-->\s*)*<(!doctype html|html|head|body)[\s>]`)
	pageTitle  = lazy.Regexp(`(?i)<title[^>]*>([^<]*)<`)
	xmlBody    = lazy.Regexp(`^<(\?xml|Error>)`)
	statusLine = lazy.Regexp(`(?i)^([45]\d\d:? [a-z ]+|(entry |repository )?not found|forbidden|unauthorized|access denied)\.?$`)
	lfsPointer = lazy.Regexp(`(?s)^version https://git-lfs\.github\.com/spec/v1\r?\n.*oid (sha256:[0-9a-f]{64})\r?\nsize (\d+)`)
)

// impostor reports what a failed download or a careless save leaves under a
// data file's name, which then is not worth inspecting.
func impostor(f *file) bool {
	head, err := f.r.Peek(HeadSize)
	whole := errors.Is(err, io.EOF)
	text := bytes.TrimSpace(bytes.TrimPrefix(head, []byte("\ufeff")))
	named := func(suffixes ...string) bool {
		return slices.Contains(suffixes, path.Ext(strings.TrimSuffix(f.Path, ".gz")))
	}
	switch pointer := lfsPointer().FindSubmatch(text); {
	case whole && len(head) == 0:
		f.add(ruleEmpty, 0, "the file is empty")
	case pointer != nil:
		f.add(ruleLFSPointer, 0, "the file is a Git LFS pointer to %s, of %s bytes", pointer[1], pointer[2])
	case webPage().Match(text) && !named(".html", ".htm"):
		f.add(ruleWebPage, 0, "the file is a web page%s", titled(text))
	case xmlBody().Match(text) && f.Format != collection.Bytes, whole && bytes.Contains(text, []byte("<Error><Code>")):
		f.add(ruleServerError, 0, "the file is XML, such as a server sends in place of a file")
	case whole && statusLine().Match(text):
		f.add(ruleServerError, 0, "the file says only %.60q", text)
	case whole && bytes.HasPrefix(text, []byte("{")) && json.Valid(text) && !named(".json", ".jsonl") && !tweetField().Match(text):
		f.add(ruleServerError, 0, "the file is a small JSON object, such as a server sends in place of a file")
	case len(head) > 2 && head[0] == 0x80 && head[1] >= 2 && head[1] <= 5 && !startsAsSafetensors(head):
		f.add(rulePickle, 0, "the file is a Python pickle, which can run any code when it is loaded")
	default:
		return false
	}
	return true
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
func Impostor(subject Subject, head []byte) string {
	f := &file{Subject: subject, r: bufio.NewReaderSize(bytes.NewReader(head), HeadSize)}
	if !impostor(f) {
		return ""
	}
	return f.breaches[0].message
}
