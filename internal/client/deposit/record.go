package deposit

import (
	"cmp"
	"context"
	"fmt"
	"html"
	"maps"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/ingeotec/acervo/internal/base/fault"
	"github.com/ingeotec/acervo/internal/base/loopback"
	"github.com/ingeotec/acervo/internal/base/words"
	"github.com/ingeotec/acervo/internal/client"
	"github.com/ingeotec/acervo/internal/client/api"
	"github.com/ingeotec/acervo/internal/release"
	"github.com/ingeotec/acervo/internal/release/collection"
	"github.com/ingeotec/acervo/internal/render"
	"github.com/ingeotec/acervo/internal/storage/invenio"
	"github.com/ingeotec/acervo/internal/storage/origin"
)

// readSigned returns a release that the public index lists, with its README, manifest, sums and signature, all verified.
func readSigned(ctx context.Context, daemon *client.Client, r *client.Release) (p render.Published, files map[string][]byte, _ error) {
	o, err := origin.Daemon(daemon.URL, "", r.Manifest.Collection) // with no token, it shows only what is public
	if err != nil {
		return p, nil, err
	}
	x, err := origin.ReadIndex(ctx, o, r.Manifest.Collection, "")
	if err != nil {
		return p, nil, err
	}
	p.Index = x.Index
	signed, err := origin.ReadRelease(ctx, o, p.Index, r.Entry)
	if err != nil {
		return p, nil, err
	}
	p.Manifest = signed.Manifest
	p.Base = strings.TrimSuffix(r.URL, api.FilePath(p.Collection, p.Release))
	if readme, ok := release.Find(r.Artifacts(), release.ReadmeFile); ok { // the maintainer's own
		signed.Own[readme.Path], err = origin.ReadAll(r.Open(ctx, readme))
	}
	return p, signed.Own, err
}

func describe(p render.Published, service string) (invenio.Metadata, error) {
	m := invenio.Metadata{
		Type:        invenio.Term{ID: "dataset"},
		Title:       cmp.Or(p.Definition.Title, p.Collection),
		Version:     p.Release,
		Date:        p.Published.UTC().Format(time.DateOnly),
		Publisher:   publisherAt(service),
		Description: description(p),
		Identifiers: []invenio.Identifier{{Scheme: "urn", Identifier: "urn:sha256:" + p.Entry().Sums.String()}},
	}
	for _, author := range p.Authors() {
		m.Creators = append(m.Creators, creatorOf(author))
	}
	if len(m.Creators) == 0 {
		return m, fault.Invalid.Errorf("a DOI needs authors, and %s names none; list them under `authors` in its definition, which `acervo collection show %[1]s` prints", p.Collection)
	}
	if id := p.SPDX(); id != "" {
		m.Rights = []invenio.Term{{ID: strings.ToLower(id)}}
	}
	if !loopback.URL(p.Base) {
		m.Related = append(m.Related, related("ismetadatafor", "url", p.PageURL()))
	}
	if paper, err := release.ParseDOI(p.Definition.Citation.DOI); err == nil {
		m.Related = append(m.Related, related("issupplementto", "doi", paper))
	}
	return m, nil
}

func related(relation, scheme, identifier string) invenio.Related {
	return invenio.Related{Identifier: invenio.Identifier{Scheme: scheme, Identifier: identifier}, Relation: invenio.Term{ID: relation}}
}

// publisherAt names the service, which is a record's publisher.
func publisherAt(service string) string {
	site, _ := url.Parse(service) // invenio.New has parsed it
	if strings.HasSuffix("."+site.Hostname(), ".zenodo.org") {
		return "Zenodo"
	}
	return site.Hostname()
}

func creatorOf(author collection.Author) invenio.Creator {
	creator := invenio.Creator{Who: invenio.Who{Type: "organizational", Name: author.FullName()}}
	family, given := author.Split()
	if family != "" || author.ORCID != "" {
		creator.Who = invenio.Who{Type: "personal", Family: cmp.Or(family, author.FullName()), Given: given}
	}
	if id := author.BareORCID(); id != "" {
		creator.Who.Identifiers = []invenio.Identifier{{Scheme: "orcid", Identifier: id}}
	}
	if author.Affiliation != "" {
		creator.Affiliations = []invenio.Affiliation{{Name: author.Affiliation}}
	}
	return creator
}

// description is HTML, in which what the maintainer wrote stays text.
func description(p render.Published) string {
	contents := fmt.Sprintf("This record holds the README, manifest and signed checksums of %s %s, which has %s, %s.",
		p.Collection, p.Release, words.Count(len(p.Artifacts), "file"), words.Bytes(release.TotalSize(p.Artifacts)))
	if !loopback.URL(p.Base) {
		contents += " The files are at " + p.PageURL()
	}
	var b strings.Builder
	for _, text := range []string{strings.TrimSpace(p.Definition.Description), p.Notes, contents} {
		if text != "" {
			fmt.Fprintf(&b, "<p>%s</p>\n", strings.ReplaceAll(html.EscapeString(text), "\n", "<br>\n"))
		}
	}
	return b.String()
}

var withoutTags = strings.NewReplacer("<p>", "", "</p>", "", "<br>", "")

// Rows lists, as labels and values, all that the record would say.
func (p *Plan) Rows() (rows [][2]string) {
	add := func(label string, values ...string) {
		rows = append(rows, [2]string{label, words.Line(strings.Join(values, " "))})
	}
	switch {
	case p.Record != nil:
		add("record", "the unfinished draft", p.Record.Links.Page)
	case p.Previous != nil:
		add("record", "a new version of", p.Previous.Metadata.Title+",", p.Previous.Links.Page)
	default:
		add("record", "a new one at", p.service.URL)
	}
	m := p.Metadata
	add("title", m.Title)
	add("version", m.Version+",", "published on", m.Date)
	for _, creator := range m.Creators {
		who := creator.Who
		values := []string{cmp.Or(who.Name, who.Family+", "+who.Given)}
		for _, id := range who.Identifiers {
			values = append(values, id.Identifier)
		}
		for _, affiliation := range creator.Affiliations {
			values = append(values, "("+affiliation.Name+")")
		}
		add("author", values...)
	}
	for _, right := range m.Rights {
		add("licence", right.ID)
	}
	if len(m.Rights) == 0 {
		add("licence", "none is stated")
	}
	for _, work := range m.Related {
		add("link", work.Identifier.Identifier)
	}
	label := "description"
	for line := range strings.Lines(html.UnescapeString(withoutTags.Replace(m.Description))) {
		add(label, line)
		label = ""
	}
	add("files", slices.Sorted(maps.Keys(p.Files))...)
	return rows
}
