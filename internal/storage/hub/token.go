package hub

import (
	"cmp"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
)

// SavedToken returns the token that the Hub's own tools would use, or nothing.
func SavedToken() string {
	home, _ := os.UserHomeDir()
	cache := cmp.Or(os.Getenv("XDG_CACHE_HOME"), filepath.Join(home, ".cache"))
	dir := cmp.Or(os.Getenv("HF_HOME"), filepath.Join(cache, "huggingface"))
	saved, _ := os.ReadFile(cmp.Or(os.Getenv("HF_TOKEN_PATH"), filepath.Join(dir, "token")))
	return strings.TrimSpace(cmp.Or(os.Getenv("HF_TOKEN"), os.Getenv("HUGGING_FACE_HUB_TOKEN"), string(saved)))
}

// Expires reports whether a token is the kind that `hf auth login` gets through
// a browser. Only the Hub's Python client can renew one.
func Expires(token string) bool { return strings.HasPrefix(token, "hf_oauth_") }

// UseLastingToken is the cure for a token that is missing, wrong or short-lived.
const UseLastingToken = "set HF_TOKEN to an access token from " + DefaultEndpoint + "/settings/tokens"

// A bearer decides hop by hop who sees the token. net/http would also show it
// to another port of the same host.
type bearer struct {
	endpoint *url.URL
	token    func() string
	next     http.RoundTripper
}

func (b bearer) RoundTrip(request *http.Request) (*http.Response, error) {
	if token := b.token(); token != "" && request.URL.Scheme == b.endpoint.Scheme && request.URL.Host == b.endpoint.Host {
		request = request.Clone(request.Context())
		request.Header.Set("Authorization", "Bearer "+token)
	}
	return b.next.RoundTrip(request)
}

// tokenOf returns the token that a request carried.
func tokenOf(request *http.Request) string {
	return strings.TrimPrefix(request.Header.Get("Authorization"), "Bearer ")
}
