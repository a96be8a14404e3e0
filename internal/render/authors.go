package render

import (
	"slices"
	"strings"

	"github.com/ingeotec/acervo/internal/release/collection"
)

// Authors returns those whom the release credits. One that was published
// without any has the collection's of today, or else those of its paper.
func (p Published) Authors() []collection.Author {
	switch {
	case len(p.Definition.Authors) > 0:
		return p.Definition.Authors
	case p.Today != nil && len(p.Today.Authors) > 0:
		return p.Today.Authors
	default:
		return authorsOf(p.Definition.Citation)
	}
}

func authorsOf(paper collection.Citation) (authors []collection.Author) {
	for _, name := range paper.Authors {
		if author := (collection.Author{Name: name}); author.FullName() != "" {
			authors = append(authors, author)
		}
	}
	return authors
}

func bibAuthors(authors []collection.Author) string {
	names := make([]string, len(authors))
	for i, author := range authors {
		names[i] = strings.ReplaceAll(bibText(author.FullName()), " and ", " {and} ")
		if family, _ := author.Split(); family == "" && strings.Contains(names[i], " ") {
			names[i] = "{" + names[i] + "}"
		}
	}
	list := strings.Join(names, " and ")
	if strings.HasPrefix(list, "{") {
		return " " + list // GitHub Pages reads two braces together as a template
	}
	return list
}

// bibORCIDs fills the field in which Web of Science exports ORCIDs. BibTeX has none of its own.
func bibORCIDs(authors []collection.Author) string {
	var pairs []string
	for _, author := range authors {
		if id := author.BareORCID(); id != "" {
			pairs = append(pairs, bibText(author.FullName())+"/"+id)
		}
	}
	return strings.Join(pairs, "; ")
}

type cffAuthor struct {
	Family      string `yaml:"family-names,omitempty"`
	Given       string `yaml:"given-names,omitempty"`
	Name        string `yaml:"name,omitempty"` // of a group
	ORCID       string `yaml:"orcid,omitempty"`
	Affiliation string `yaml:"affiliation,omitempty"`
}

// cffAuthors leaves out repeated authors, which the format refuses.
func cffAuthors(authors []collection.Author) (listed []cffAuthor) {
	for _, author := range authors {
		entry := cffAuthor{ORCID: author.ORCIDURL()}
		if entry.Family, entry.Given = author.Split(); entry.Family == "" {
			entry.Name = author.FullName()
		} else {
			entry.Affiliation = author.Affiliation // the format gives a group none
		}
		if !slices.Contains(listed, entry) {
			listed = append(listed, entry)
		}
	}
	return listed
}

// creatorOf describes an author in the terms of schema.org.
func creatorOf(author collection.Author) thing {
	creator := thing{Type: "Person", Name: author.FullName(), SameAs: author.ORCIDURL()}
	if family, _ := author.Split(); family == "" && author.ORCID == "" {
		creator.Type = "Organization"
	}
	if author.Affiliation != "" {
		creator.Affiliation = &thing{Type: "Organization", Name: author.Affiliation}
	}
	return creator
}
