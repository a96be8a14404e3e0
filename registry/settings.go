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

// Settings are what the daemon's YAML file says.
type Settings struct {
	Listen    string           `yaml:"listen"`
	PublicURL string           `yaml:"public_url"` // the base of links
	Database  string           `yaml:"database"`   // empty: the private Postgres
	Docs      []gitdocs.Target `yaml:"docs"`
	Places    `yaml:",inline"`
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
