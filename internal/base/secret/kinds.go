package secret

import (
	"bytes"
	"regexp"

	"github.com/ingeotec/acervo/internal/base/lazy"
)

// A kind of secret starts with a marker. Its pattern matches what follows: the
// secret part in the first group, and then a byte that shows where that ends.
type kind struct {
	name    string
	marker  []byte
	pattern func() *regexp.Regexp
}

const (
	end      = `[^A-Za-z0-9]`
	assigned = `\\?["']?\s{0,8}[=:]\s{0,8}\\?["']?`
	newline  = `(?:\s|\\[rn]){1,40}` // as it is, or escaped in JSON
	awsKey   = assigned + `([A-Za-z0-9+/]{40})` + end
)

func newKind(name, marker, pattern string) kind {
	return kind{name, []byte(marker), lazy.Regexp("^" + pattern)}
}

// Some lengths have slack, since in a pickle the next instruction may be a letter.
var kinds = []kind{
	newKind("a Hugging Face token", "hf_", `([A-Za-z0-9]{34,40})`+end),
	newKind("a GitHub token", "gh", `[pousr]_([A-Za-z0-9]{36,40})`+end),
	newKind("a GitHub token", "github_pat_", `([A-Za-z0-9]{22}_[A-Za-z0-9]{59})`),
	newKind("an acervo token", "acv_", `([A-Z2-7]{26})`+end),
	newKind("an OpenAI or Anthropic key", "sk-", `((?:ant-[a-z]+\d\d-[\w-]{80})|[\w-]{20,100}T3BlbkFJ[\w-]{20})`),
	newKind("a Slack token", "xox", `[bp]-(?:\d{10,13}-){2,3}([A-Za-z0-9]{24})`),
	newKind("a Weights & Biases key", "WANDB_API_KEY", assigned+`([0-9a-f]{40}|wandb_v1_\w{40})`),
	newKind("an AWS secret key", "SECRET_ACCESS_KEY", awsKey),
	newKind("an AWS secret key", "secret_access_key", awsKey),
	newKind("an AWS secret key", "SecretAccessKey", awsKey),
	newKind("a private key", "PRIVATE KEY", `(?: BLOCK)?-----`+newline+`([A-Za-z0-9+/]{60})`),
	newKind("a private key", "secret key", newline+`(RW[A-Za-z0-9+/]{200})`), // minisign's, with which releases are signed
}

// markerBits has, for a first and a second byte, a bit for each kind whose marker has it there.
var markerBits = func() (bits [2][256]uint32) {
	for i, k := range kinds {
		bits[0][k.marker[0]] |= 1 << i
		bits[1][k.marker[1]] |= 1 << i
	}
	return bits
}()

// match returns the secret with which a text starts.
func match(text []byte) (Find, bool) {
	for _, k := range kinds {
		rest, ok := bytes.CutPrefix(text, k.marker)
		if !ok {
			continue
		}
		if groups := k.pattern().FindSubmatch(rest); groups != nil && isRandom(groups[1]) {
			return Find{Kind: k.name, value: string(groups[1])}, true
		}
	}
	return Find{}, false
}

// isRandom tells a real secret from a manual's example, a row of x's, or a
// name that a vocabulary has put in lower case.
func isRandom(value []byte) bool {
	var seen [256]bool
	distinct := 0
	for _, b := range value {
		if !seen[b] {
			seen[b] = true
			distinct++
		}
	}
	onlyLowerCase := len(bytes.Trim(value, "abcdefghijklmnopqrstuvwxyz0123456789_")) == 0
	hexadecimal := len(bytes.Trim(value, "abcdef0123456789")) == 0
	return distinct >= 8 && (hexadecimal || !onlyLowerCase) && !bytes.Contains(value, []byte("EXAMPLE"))
}
