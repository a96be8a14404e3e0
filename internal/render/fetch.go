package render

import (
	"fmt"
	"net/url"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/ingeotec/acervo/internal/release"
)

// Folder names the folder that lines to paste fill. Each release has its own,
// since a release has a README.md, and so may the reader and another release.
func (p Published) Folder() string { return p.Collection + "-" + p.Release }

// needsToken reports whether lines to paste must send one. They take it from the reader's ACERVO_TOKEN, so that no page holds it.
func (p Published) needsToken() bool { return p.Index.Private || p.Entry().Candidate }

// token returns what a shell expands to the reader's token, or stops at if there is none.
func (p Published) token() string {
	return "${ACERVO_TOKEN:?" + p.Language.Say("set it to your token") + "}"
}

// curl returns the start of a curl command, which drops the token when it is redirected to a bucket.
func (p Published) curl() string {
	if p.needsToken() {
		return `curl -H "Authorization: Bearer ` + p.token() + `"`
	}
	return "curl"
}

// hubEnvironment returns the variables that lead the Hub's clients to the daemon.
func (p Published) hubEnvironment() string {
	if p.needsToken() {
		return "HF_ENDPOINT=" + shell(p.Base) + ` HF_TOKEN="` + p.token() + `"`
	}
	return "HF_ENDPOINT=" + shell(p.Base)
}

// Downloads returns the ways to fetch one artifact.
func (p Published) Downloads(a release.Artifact) []Snippet {
	return p.withStockTools([]release.Artifact{a}, url.Values{"path": {a.Path}})
}

// Fetches returns the ways to download the artifacts that some flags of
// `acervo pull` pick. Any that are withdrawn by now are left out.
func (p Published) Fetches(picked []release.Artifact, flags []string) []Snippet {
	pull := []string{"acervo pull", p.Release, "--from", shell(p.Base), "--to", p.Folder()}
	if p.needsToken() { // pull sends none to a --from
		pull = []string{"ACERVO_URL=" + shell(p.Base), "acervo pull", p.Release, "--to", p.Folder()}
	}
	pull = append(pull, "--collection", p.Collection) // even the default, which a reader's ACERVO_COLLECTION may change
	query := url.Values{}
	for flag := range slices.Chunk(flags, 2) {
		pull = append(pull, flag[0], shell(flag[1]))
		query[strings.TrimPrefix(flag[0], "--")] = strings.Split(flag[1], ",")
	}
	pull = append(pull, "--key", p.Index.Key())
	return append([]Snippet{{"acervo", "sh", strings.Join(pull, " ")}}, p.withStockTools(picked, query)...)
}

// withStockTools returns programs for any POSIX shell. Each fetches the list of
// the picked files, then the files, and succeeds only if they all match the
// list. A subshell keeps cd and exit away from the reader's own shell.
func (p Published) withStockTools(picked []release.Artifact, query url.Values) []Snippet {
	const program = `(
  mkdir -p %[1]s/%[2]s && cd ./%[1]s || exit
  list=%[3]s
  %[6]s -fsSL -o "$list" %[4]s || exit
  %[5]s
  sha256sum -c --quiet "$list" && echo %[1]s: OK
)`
	snippet := func(tool, fetch string) Snippet {
		code := fmt.Sprintf(program, p.Folder(), path.Dir(release.PickedFile), release.PickedFile, shell(p.pickedURL(picked, query)), fetch, p.curl())
		return Snippet{tool, "sh", code}
	}
	return []Snippet{snippet("curl", p.withCurl(picked)), snippet("hf", p.withHF(picked))}
}

// pickedURL returns the address of the list. It excuses only the withdrawals
// that the reader was told of, so that a later one makes the lines fail.
func (p Published) pickedURL(picked []release.Artifact, query url.Values) string {
	var last time.Time
	for _, a := range picked {
		if w := p.Withdrawal(a); w != nil && w.Time.After(last) {
			last = w.Time
		}
	}
	if !last.IsZero() {
		query.Set("withdrawn-by", fmt.Sprint(last.Unix()))
	}
	return strings.TrimSuffix(p.PageURL()+"/about/"+path.Base(release.PickedFile)+"?"+query.Encode(), "?")
}

// listedPaths prints the paths of the list, which follow a digest and two spaces.
const listedPaths = `cut -c67- "$list"`

func (p Published) withCurl(picked []release.Artifact) string {
	inURL := `"$file"`
	if slices.ContainsFunc(picked, func(a release.Artifact) bool { return strings.ContainsAny(a.Path, "% #?") }) {
		inURL = `"$(printf '%s\n' "$file" | sed 's/%/%25/g; s/ /%20/g; s/#/%23/g; s/?/%3F/g')"`
	}
	return fmt.Sprintf(`%s | while IFS= read -r file; do
    %s -fgL --create-dirs -o "$file" %s%s
  done`, listedPaths, p.curl(), shell(p.FileURL("")), inURL)
}

func (p Published) withHF(picked []release.Artifact) string {
	download := fmt.Sprintf("hf download acervo/%s --revision %s --local-dir .", p.Collection, p.Release)
	if len(picked) == len(p.Artifacts) {
		return fmt.Sprintf("%s %s", p.hubEnvironment(), download)
	}
	return fmt.Sprintf("%s | tr '\\n' '\\0' |\n    %s xargs -0 %s", listedPaths, p.hubEnvironment(), download)
}

// Verifications returns the ways to verify a copy of the release, from inside
// its folder. signer is the key that signed the release.
func (p Published) Verifications(signer string) []Snippet {
	// The copy may hold the sums of another release, so they are neither used nor replaced.
	const byHand = `(
  signed=$(mktemp -d) && trap 'rm -r "$signed"' EXIT || exit
  for file in SHA256SUMS SHA256SUMS.minisig; do
    %s -fsSL -o "$signed/$file" %s"$file" || exit
  done
  minisign -Vm "$signed/SHA256SUMS" -P %s || exit
  sha256sum -c --ignore-missing "$signed/SHA256SUMS" || exit
  list=%s
  test ! -f "$list" || %s | tr '\n' '\0' | xargs -0 ls >/dev/null
)`
	return []Snippet{
		{"minisign, sha256sum", "sh", fmt.Sprintf(byHand, p.curl(), shell(p.FileURL("")), signer, release.PickedFile, listedPaths)},
		{"acervo", "sh", "acervo verify . --key " + signer},
	}
}
