package signing

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/ingeotec/acervo/internal/base/durable"
)

// PublicKeyFile is where, in a data folder, Save puts the public key.
const PublicKeyFile = "signing.pub"

// Save writes the key to signing.key in dir, and its public half to signing.pub.
// Another key found there is kept beside it, since it may be the only copy.
func (s Secret) Save(dir string) error {
	name := filepath.Join(dir, "signing.key")
	text, _ := os.ReadFile(name)
	if old, err := ParseSecret(string(text)); err == nil && old.Public() != s.Public() {
		if err := os.Rename(name, filepath.Join(dir, fmt.Sprintf("signing-%016X.key", old.key.ID()))); err != nil {
			return err
		}
	}
	secret, err := s.Export()
	if err != nil {
		return err
	}
	return errors.Join(
		durable.WriteFile(name, []byte(secret+"\n"), 0o600),
		durable.WriteFile(filepath.Join(dir, PublicKeyFile), PublicFile(s.Public()), 0o644))
}

// PublicFile returns a public key as the file that minisign -p reads.
func PublicFile(public string) []byte {
	return []byte("untrusted comment: acervo public key\n" + public + "\n")
}
