package importer

import (
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/ingeotec/acervo/internal/format/corpusstats"
	"github.com/ingeotec/acervo/internal/release/collection"
	"github.com/ingeotec/acervo/internal/render/gitdoc"
)

var figureColumns = [...]string{gitdoc.UsersColumn, gitdoc.TweetsColumn, gitdoc.TokensColumn}

// declared reads the first corpus table, and notes what it cannot take or does not add up.
func declared(c *collection.Collection, tables [][][]string, report *Report) *corpusstats.Stats {
	stats := &corpusstats.Stats{Regions: map[string]corpusstats.Figures{}}
	i := slices.IndexFunc(tables, func(rows [][]string) bool {
		ok, _ := gitdoc.IsCorpusHeader(c, rows[0])
		return ok
	})
	if i < 0 {
		report.notef("no table has a column of regions or codes and two of users, tweets and tokens, so there are no corpus figures")
		return stats
	}
	header, rows := tables[i][0], tables[i][1:]
	cell := func(row []string, column string) string {
		at := slices.IndexFunc(header, func(heading string) bool { return gitdoc.ColumnOf(c, heading) == column })
		if at < 0 || at >= len(row) {
			return ""
		}
		return row[at]
	}
	commas := slices.ContainsFunc(slices.Concat(rows...), decimalComma.MatchString)

	var total []string
	var sums [len(figureColumns)]int64
	for _, row := range rows {
		name, code := cell(row, gitdoc.RegionColumn), cell(row, gitdoc.CodeColumn)
		label := strings.TrimSpace(name + " " + code)
		region, known := regionOf(c, code, name)
		_, repeated := stats.Regions[region.Code]
		switch {
		case strings.Join(row, "") == "":
		case region.Code == collection.All || !known && strings.HasPrefix(strings.ToLower(label), "total"):
			total = row
		case !known:
			report.notef("the corpus table's row %.60q names no region of %s, and was left out", label, c.Name)
		case repeated:
			report.notef("the corpus table has a second row for %s, which was left out", region.Code)
		default:
			var figures [len(figureColumns)]*int64
			for i, column := range figureColumns {
				text := cell(row, column)
				if n, ok := parseFigure(text, commas); ok {
					figures[i], sums[i] = &n, sums[i]+n
				} else if strings.Trim(text, "-–—") != "" {
					report.notef("the corpus table gives %.40q for %s's %s, which is no count, and was left out", text, region.Code, column)
				}
			}
			stats.Regions[region.Code] = corpusstats.Figures{Users: figures[0], Tweets: figures[1], Tokens: figures[2], Basis: corpusstats.Declared}
		}
	}
	for i, column := range figureColumns {
		if typed, ok := parseFigure(cell(total, column), commas); ok && typed != sums[i] {
			report.notef("the corpus table's total of %s is typed as %s, but its rows add up to %s; acervo will show the sum",
				column, cell(total, column), humanize.Comma(sums[i]))
		}
	}
	return stats
}

func regionOf(c *collection.Collection, code, name string) (collection.Region, bool) {
	if code != "" {
		return c.Region(code)
	}
	for _, region := range c.Regions {
		for _, language := range append([]string{""}, c.Language...) {
			if strings.EqualFold(region.Label(language), name) {
				return region, true
			}
		}
	}
	return c.Region(name)
}

var (
	// decimalComma matches a figure that shows its table to be written as 1.376,5.
	decimalComma = regexp.MustCompile(`(?i)^([\d. ]+,\d\d?|\d+(\.\d{3}){2,}|[1-9]\d{0,2}\.\d{3}$) ?[KMBG]?$`)
	figure       = regexp.MustCompile(`^((?:\d+|[1-9]\d{0,2}(?:[, ]\d{3})+)(?:\.\d+)?) ?([KMBG]?)$`)
	swapMarks    = strings.NewReplacer(",", ".", ".", ",")
	dropGroups   = strings.NewReplacer(",", "", " ", "")
	exponents    = map[string]string{"K": "e3", "M": "e6", "B": "e9", "G": "e9"}
)

// parseFigure reads a count as people type it: 1376000, 1,376K or 1.38M.
func parseFigure(text string, decimalCommas bool) (int64, bool) {
	if decimalCommas {
		text = swapMarks.Replace(text)
	}
	parts := figure.FindStringSubmatch(strings.ToUpper(text))
	if parts == nil {
		return 0, false
	}
	n, err := strconv.ParseFloat(dropGroups.Replace(parts[1])+exponents[parts[2]], 64)
	return int64(n), err == nil && n == math.Trunc(n) && n < 1e14
}
