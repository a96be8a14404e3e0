package render

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/dustin/go-humanize"

	"github.com/ingeotec/acervo/internal/format/corpusstats"
	"github.com/ingeotec/acervo/internal/format/vocabulary"
	"github.com/ingeotec/acervo/internal/release"
	"github.com/ingeotec/acervo/internal/release/collection"
	"github.com/ingeotec/acervo/internal/release/verdict"
)

// Corpus is the size of the corpus behind a release. A nil figure is unknown.
type Corpus struct {
	Regions []CorpusRow `json:"regions"` // by group, then by name
	Total   CorpusRow   `json:"total"`   // of the figures that are known

	regionHeading string
}

// A CorpusRow holds one region's figures. Users, Tweets and Tokens are those
// of corpus.json. Documents and Words are derived from the vocabulary, and
// count something else: the tweets behind it, and the tokens that it lists.
type CorpusRow struct {
	Region    string            `json:"region,omitempty"`
	Name      string            `json:"name"`
	Group     string            `json:"group,omitempty"`
	Users     *int64            `json:"users,omitempty"`
	Tweets    *int64            `json:"tweets,omitempty"`
	Tokens    *int64            `json:"tokens,omitempty"`
	Basis     corpusstats.Basis `json:"basis,omitempty"` // of those three
	Documents *int64            `json:"documents,omitempty"`
	Words     *int64            `json:"words,omitempty"`
	Verdict   verdict.Verdict   `json:"verdict,omitempty"` // the latest recorded
}

// Mixed is the basis of a total of measured and declared figures.
const Mixed corpusstats.Basis = "mixed"

// CorpusOf lays out the regions of which anything is known. The artifacts must
// have their facts; stats may be nil.
func CorpusOf(c *collection.Collection, artifacts []release.Artifact, stats *corpusstats.Stats) Corpus {
	t := Corpus{Regions: []CorpusRow{}, Total: CorpusRow{Name: "Total"}, regionHeading: cmp.Or(c.RegionHeading, "region")}
	vocabularies := map[string]vocabulary.Facts{}
	for _, a := range artifacts {
		if c.FormatOf(a.Cell) != vocabulary.Name {
			continue
		}
		if facts := release.FactsAs[vocabulary.Facts](a.Facts); facts.Documents > 0 {
			vocabularies[a.Region] = facts
		}
	}
	var groups []string
	for _, region := range c.Regions {
		if region.Code == collection.All {
			continue
		}
		if !slices.Contains(groups, region.Group) {
			groups = append(groups, region.Group)
		}
		f, _ := stats.Region(region.Code)
		row := CorpusRow{
			Region: region.Code, Name: region.Label(""), Group: region.Group,
			Users: f.Users, Tweets: f.Tweets, Tokens: f.Tokens, Basis: f.Basis,
		}
		if facts, ok := vocabularies[region.Code]; ok {
			row.Documents, row.Words = &facts.Documents, &facts.Words
		}
		if row.Basis != "" || row.Documents != nil {
			t.Regions = append(t.Regions, row)
			t.Total.add(row)
		}
	}
	// Regions share words, so only the pooled vocabulary can count them.
	if facts, ok := vocabularies[collection.All]; ok {
		t.Total.Words = &facts.Words
	}
	slices.SortStableFunc(t.Regions, func(a, b CorpusRow) int {
		return cmp.Or(slices.Index(groups, a.Group)-slices.Index(groups, b.Group), cmp.Compare(a.Name, b.Name))
	})
	return t
}

// SetVerdicts gives each row the verdict on its region.
func (c Corpus) SetVerdicts(verdicts Verdicts) {
	for _, v := range verdicts {
		if i := slices.IndexFunc(c.Regions, func(row CorpusRow) bool { return row.Region == v.Region.Region }); i >= 0 {
			c.Regions[i].Verdict = v.Verdict
		}
	}
}

func (total *CorpusRow) add(row CorpusRow) {
	sum := func(a, b *int64) *int64 {
		if a == nil || b == nil {
			return cmp.Or(a, b)
		}
		return new(*a + *b)
	}
	total.Users, total.Tweets = sum(total.Users, row.Users), sum(total.Tweets, row.Tweets)
	total.Tokens, total.Documents = sum(total.Tokens, row.Tokens), sum(total.Documents, row.Documents)
	if total.Basis = cmp.Or(total.Basis, row.Basis); row.Basis != "" && row.Basis != total.Basis {
		total.Basis = Mixed
	}
}

// PageTable returns the five columns of the collection's page. It does not
// show Total.Basis, which the caller should say beside it.
func (c Corpus) PageTable() Table {
	t := Table{Columns: []Column{
		{c.regionHeading, false}, {"code", false}, {"number of users", true}, {"number of tweets", true}, {"number of tokens", true},
	}}
	c.fill(&t)
	return t
}

// Table adds to PageTable the figures' basis, what the vocabularies tell, and any verdicts.
func (c Corpus) Table() Table {
	t := Table{Columns: append(c.PageTable().Columns, Column{"basis", false}, Column{"documents (derived)", true}, Column{"words (derived)", true})}
	if slices.ContainsFunc(c.Regions, func(row CorpusRow) bool { return row.Verdict != "" }) {
		t.Columns = append(t.Columns, Column{"verdict", false})
	}
	c.fill(&t)
	return t
}

// fill adds the rows, as far as the table has columns.
func (c Corpus) fill(t *Table) {
	for i, row := range slices.Concat(c.Regions, []CorpusRow{c.Total}) {
		if 0 < i && i < len(c.Regions) && row.Group != c.Regions[i-1].Group {
			t.Rows = append(t.Rows, nil)
		}
		t.Rows = append(t.Rows, []Entry{
			Text(row.Name), Text(row.Region), figure(row.Users, thousands), figure(row.Tweets, millions), figure(row.Tokens, millions),
			Text(string(row.Basis)), figure(row.Documents, humanize.Comma), figure(row.Words, humanize.Comma), Text(string(row.Verdict)),
		}[:len(t.Columns)])
	}
}

func figure(n *int64, spell func(int64) string) Entry {
	if n == nil {
		return nil
	}
	return Entry{{Text: spell(*n), Exact: strconv.FormatInt(*n, 10)}}
}

// thousands spells a count as the page spells users: 1,376K.
func thousands(n int64) string {
	if n < 1000 {
		return strconv.FormatInt(n, 10)
	}
	return humanize.Comma((n+500)/1000) + "K"
}

// millions spells a count as the page spells tweets and tokens: 2,887.92M, 0.14M, 8.93K.
func millions(n int64) string {
	switch {
	case n < 1000:
		return strconv.FormatInt(n, 10)
	case n < 100_000:
		return humanize.FormatFloat("#,###.##", float64(n)/1e3) + "K"
	default:
		return humanize.FormatFloat("#,###.##", float64(n)/1e6) + "M"
	}
}
