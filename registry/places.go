package registry

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/url"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/ingeotec/acervo/internal/base/transport"
	"github.com/ingeotec/acervo/internal/client/api"
	"github.com/ingeotec/acervo/internal/format"
	"github.com/ingeotec/acervo/internal/release/collection"
	"github.com/ingeotec/acervo/internal/storage/blob"
	"github.com/ingeotec/acervo/internal/storage/hub"
	"github.com/ingeotec/acervo/internal/storage/s3"
	"github.com/ingeotec/acervo/sync"
	"github.com/ingeotec/acervo/sync/bucket"
	"github.com/ingeotec/acervo/sync/folder"
	"github.com/ingeotec/acervo/sync/huggingface"
)

// Places are the settings that say where bytes are kept. None holds a credential.
type Places struct {
	// Store puts the daemon's own copy of the files in an S3 bucket. By default they are in the data folder.
	Store *StoreSettings `yaml:"store"`
	// Mirrors lists the places that get a copy of each release. There are none by default.
	Mirrors []MirrorSettings `yaml:"mirrors"`
	// Scrub sets the schedule on which the daemon checks the store and the mirrors.
	Scrub ScrubSettings `yaml:"scrub"`

	store    blob.Store
	mirrors  []sync.Named
	schedule sync.Schedule
}

// StoreSettings put the blob store on S3.
type StoreSettings struct {
	// Type must be `s3`.
	Type      string `yaml:"type"`
	s3.Config `yaml:",inline"`
}

// MirrorSettings describe a mirror of any type.
type MirrorSettings struct {
	// Name is what `acervo status` calls the mirror, and is required.
	// It has up to 40 lower-case letters, digits, `-` and `_`.
	Name string `yaml:"name"`
	// Type is `s3`, `folder` or `huggingface`, and is required.
	Type      string `yaml:"type"`
	s3.Config `yaml:",inline"`
	// Repo is required for a Hub mirror. It is `OWNER/NAME`, in which `{collection}` stands for the collection's name.
	// Such a mirror also takes `endpoint`, whose default is then `https://huggingface.co`.
	Repo string `yaml:"repo"`
	// Path is required for a folder mirror, and the folder must exist. A relative path starts at the settings file.
	Path string `yaml:"path"`
	// Public says that anyone can read the mirror, so that pages and `pull` may link to it. The default is false.
	Public bool `yaml:"public"`
	// PublicURL is where a web server or CDN shows a folder or a bucket's prefix. Setting it makes the mirror public.
	// By default, links to a public bucket go to its endpoint.
	PublicURL string `yaml:"public_url"`
	// Collections lists the only collections that the mirror takes. By default it takes every public one.
	Collections []string `yaml:"collections"`
}

// ScrubSettings say how often copies are checked, and how much of them is read.
type ScrubSettings struct {
	// Every is the time between scrubs. The default is `24h`.
	Every *time.Duration `yaml:"every"`
	// Read is how much a scheduled scrub reads back from the store, and from each collection on each mirror.
	// The default is `10 GB`.
	Read string `yaml:"read"`
}

// mirrorName keeps to what the name of a job queue may hold.
var mirrorName = regexp.MustCompile(`^[a-z0-9]+([-_][a-z0-9]+)*$`)

// build checks the settings and makes what they describe, without a request.
// Relative paths start at dir.
func (p *Places) build(dir string) error {
	if p.Store != nil {
		if p.Store.Type != "s3" {
			return errors.New("store: type must be s3; leave the setting out to use the data folder")
		}
		b, err := openBucket(p.Store.Config)
		if err != nil {
			return fmt.Errorf("store: %w", err)
		}
		p.store = blob.NewS3(b)
	}
	var twins []sync.Named
	for _, m := range p.Mirrors {
		if !mirrorName.MatchString(m.Name) || len(m.Name) > 40 || m.Name == api.Store {
			return fmt.Errorf("mirrors: %q cannot name a mirror; use up to 40 lower-case letters, digits and hyphens, and not %q", m.Name, api.Store)
		}
		mirror, err := m.build(dir)
		if err != nil {
			return fmt.Errorf("mirror %s: %w", m.Name, err)
		}
		named := sync.Named{Name: m.Name, Mirror: mirror, Only: m.Collections}
		if twin, ok := datasetsBeside(named); ok {
			named.Suits = needsModelRepo
			twins = append(twins, twin)
		}
		p.mirrors = append(p.mirrors, named)
	}
	p.mirrors = append(p.mirrors, twins...)
	for i, m := range p.mirrors {
		for _, other := range p.mirrors[:i] {
			if other.Name == m.Name || other.About("any").Location == m.About("any").Location {
				return fmt.Errorf("mirrors %s and %s have the same name or place; change one, or remove it", other.Name, m.Name)
			}
		}
	}

	every := *cmp.Or(p.Scrub.Every, new(24*time.Hour))
	share, err := humanize.ParseBytes(cmp.Or(p.Scrub.Read, "10 GB"))
	if err != nil || share > 1<<60 || every < time.Second {
		return errors.New("scrub: give a time and a size, such as {every: 24h, read: 10 GB}")
	}
	p.schedule = sync.Schedule{Every: every, Share: int64(share)}
	return nil
}

func (m MirrorSettings) build(dir string) (sync.Mirror, error) {
	publicURL, err := webURL("public_url", m.PublicURL)
	if err != nil {
		return nil, err
	}
	for _, name := range m.Collections {
		if err := collection.ValidateName("collection", name); err != nil {
			return nil, err
		}
	}
	switch m.Type {
	case "s3":
		if err := m.only("bucket", "prefix", "region", "endpoint", "profile", "public_url"); err != nil {
			return nil, err
		}
		b, err := openBucket(m.Config)
		if err != nil {
			return nil, err
		}
		if m.Public && publicURL == nil {
			if publicURL, err = b.URL(context.Background()); err != nil {
				return nil, err
			}
		}
		return bucket.New(b, publicURL, format.All().ContentType), nil
	case "huggingface":
		if err := m.only("repo", "endpoint"); err != nil {
			return nil, err
		}
		client, err := hub.NewClient(cmp.Or(m.Endpoint, hub.DefaultEndpoint), hub.SavedToken, transport.StallLimit)
		if err != nil {
			return nil, err
		}
		return huggingface.New(client, m.Repo, m.Public)
	case "folder":
		if m.Path == "" || strings.HasPrefix(m.Path, "~") {
			return nil, errors.New("give its folder in full, such as `path: /mnt/nas/models`")
		}
		if m.Public && publicURL == nil {
			return nil, errors.New("a public folder needs the `public_url` at which a web server shows it")
		}
		if !filepath.IsAbs(m.Path) {
			m.Path = filepath.Join(dir, m.Path)
		}
		if err := m.only("path", "public_url"); err != nil {
			return nil, err
		}
		root, err := filepath.Abs(m.Path)
		return folder.Mirror{Root: root, PublicURL: publicURL}, err
	}
	return nil, fmt.Errorf("%q is not a type of mirror; use s3, huggingface or folder", m.Type)
}

// warnOfExpiry tells of a token that works today and will not later.
func (p *Places) warnOfExpiry(log *slog.Logger) {
	for _, m := range p.Mirrors {
		if m.Type == "huggingface" && hub.Expires(hub.SavedToken()) {
			log.Warn("the token from `hf auth login` will expire, and the daemon cannot renew it; "+hub.UseLastingToken, "mirror", m.Name)
		}
	}
}

// only refuses the settings that belong to other types of mirror.
func (m MirrorSettings) only(allowed ...string) error {
	for name, value := range map[string]string{"bucket": m.Bucket, "prefix": m.Prefix, "region": m.Region, "endpoint": m.Endpoint,
		"profile": m.Profile, "repo": m.Repo, "path": m.Path, "public_url": m.PublicURL} {
		if value != "" && !slices.Contains(allowed, name) {
			return fmt.Errorf("a mirror of type %s has no setting %q; remove it", m.Type, name)
		}
	}
	return nil
}

func openBucket(c s3.Config) (*s3.Bucket, error) {
	if c.Bucket == "" || strings.ContainsAny(c.Bucket, ":/ ") {
		return nil, errors.New("give the bucket's bare name, such as `bucket: models`, and any folder in it as `prefix`")
	}
	_, err := webURL("endpoint", c.Endpoint)
	return s3.New(c), err
}

// webURL reads a setting that is an HTTP address, and returns nil if it is empty.
func webURL(setting, value string) (*url.URL, error) {
	if value == "" {
		return nil, nil
	}
	u, err := url.Parse(value)
	if err != nil || u.Host == "" || u.User != nil || u.Scheme != "http" && u.Scheme != "https" {
		return nil, fmt.Errorf("%s must be a URL such as https://models.example.org, with no user or password", setting)
	}
	return u, nil
}
