package registry

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"

	"github.com/ingeotec/acervo/internal/base/fault"
	"github.com/ingeotec/acervo/internal/base/local"
	"github.com/ingeotec/acervo/internal/base/yamlfile"
	"github.com/ingeotec/acervo/registry/gitdocs"
)

// Settings are what the daemon's YAML file says. The comments on the fields,
// here and in the types that they hold, are the text of docs/reference/settings.md.
type Settings struct {
	// Listen is the address to listen on. The default is 127.0.0.1:8080, and `--listen` overrides it.
	Listen string `yaml:"listen"`
	// PublicURL is the address at which readers reach the daemon, for links in tables and pages.
	// Set it behind a proxy. The default is the address that each request came to.
	PublicURL string `yaml:"public_url"`
	// Database is the URL of a Postgres database, and `ACERVO_DATABASE_URL` overrides it.
	// By default the daemon runs a private Postgres in its data folder.
	Database string `yaml:"database"`

	Places `yaml:",inline"`

	// Docs lists the pages in git that the daemon keeps up to date. There are none by default.
	Docs []gitdocs.Target `yaml:"docs"`
}

// ReadSettings reads the named file, if there is one, and fills in the defaults.
func ReadSettings(name string) (s Settings, err error) {
	if name != "" {
		if err := yamlfile.Read(name, &s); err != nil {
			return s, err
		}
	}
	s.Listen = cmp.Or(s.Listen, local.DefaultAddress)
	s.Database = cmp.Or(os.Getenv("ACERVO_DATABASE_URL"), s.Database)
	s.PublicURL = strings.TrimRight(s.PublicURL, "/")
	if err := s.complete(filepath.Dir(name)); err != nil {
		return s, fault.Invalid.Errorf("%s: %w", name, err)
	}
	return s, nil
}

// complete checks the settings, and builds the places that they name. Relative paths start at dir.
func (s *Settings) complete(dir string) error {
	if _, err := webURL("public_url", s.PublicURL); err != nil {
		return err
	}
	if err := s.build(dir); err != nil {
		return err
	}
	return gitdocs.Complete(s.Docs, dir)
}
