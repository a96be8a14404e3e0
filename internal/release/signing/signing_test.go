package signing

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/ingeotec/acervo/internal/release"
)

func secrets(t testing.TB) (keys [3]Secret) {
	for i := range keys {
		var err error
		if keys[i], err = NewSecret(); err != nil {
			t.Fatal(err)
		}
	}
	return keys
}

func TestVerifyIndexFollowsOnlyEndorsedKeys(t *testing.T) {
	k := secrets(t)
	first := release.Key{Public: k[0].Public()}
	endorsed := func(next, by Secret) release.Key {
		return release.Key{Public: next.Public(), Endorsement: by.Endorse(next.Public())}
	}
	for name, c := range map[string]struct {
		chain  []release.Key
		signer Secret
		claim  Claim
		ok     bool
	}{
		"the same key":          {[]release.Key{first}, k[0], IndexClaim("c"), true},
		"two rotations":         {[]release.Key{first, endorsed(k[1], k[0]), endorsed(k[2], k[1])}, k[2], IndexClaim("c"), true},
		"another key":           {[]release.Key{{Public: k[1].Public()}}, k[1], IndexClaim("c"), false},
		"endorsed by itself":    {[]release.Key{first, endorsed(k[1], k[1])}, k[1], IndexClaim("c"), false},
		"a broken chain":        {[]release.Key{first, {Public: k[1].Public()}, endorsed(k[2], k[1])}, k[2], IndexClaim("c"), false},
		"signed by a past key":  {[]release.Key{first, endorsed(k[1], k[0])}, k[0], IndexClaim("c"), false},
		"signed by no such key": {[]release.Key{first}, k[1], IndexClaim("c"), false},
		"another collection's":  {[]release.Key{first}, k[0], IndexClaim("d"), false},
		"no keys":               {nil, k[0], IndexClaim("c"), false},
	} {
		body, _ := json.Marshal(release.Index{Collection: "c", Keys: c.chain})
		if _, err := VerifyIndex("c", first.Public, body, c.signer.Sign(c.claim, body)); (err == nil) != c.ok {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestReadPublicTakesTextOrFile(t *testing.T) {
	k, dir := secrets(t)[0], t.TempDir()
	if err := k.Save(dir); err != nil {
		t.Fatal(err)
	}
	for _, given := range []string{k.Public(), " " + k.Public() + "\r\n", dir + "/signing.pub"} {
		if got, err := ReadPublic(given); got != k.Public() {
			t.Errorf("%q: got %q, %v", given, got, err)
		}
	}
	if _, err := ReadPublic(dir + "/signing.key"); err == nil {
		t.Error("a secret key passed for a public one")
	}
}

func FuzzVerify(f *testing.F) {
	k := secrets(f)[0]
	f.Add([]byte("signed"), k.Sign("claim", []byte("signed")))
	f.Fuzz(func(t *testing.T, data, signature []byte) {
		if Verify([]string{k.Public()}, "claim", data, signature) == nil && string(data) != "signed" {
			t.Errorf("%q passed, and was never signed", data)
		}
	})
}

func TestSecretAsEditorsSaveIt(t *testing.T) {
	secret, _ := NewSecret()
	text, _ := secret.Export()
	got, err := ParseSecret("\ufeff" + strings.ReplaceAll(text+"\n", "\n", "\r\n"))
	if err != nil || got.Public() != secret.Public() {
		t.Errorf("with a BOM and CRLF: %v", err)
	}
}
