package signing

import (
	"io/fs"
	"os"
)

// Saved returns the secret keys that Save has left in dir: the current one, and those that it replaced.
func Saved(dir string) []Secret {
	var secrets []Secret
	folder := os.DirFS(dir)
	names, _ := fs.Glob(folder, "signing*.key")
	for _, name := range names {
		text, _ := fs.ReadFile(folder, name)
		if secret, err := ParseSecret(string(text)); err == nil {
			secrets = append(secrets, secret)
		}
	}
	return secrets
}
