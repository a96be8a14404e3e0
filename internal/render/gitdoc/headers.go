package gitdoc

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/ingeotec/acervo/internal/release/collection"
)

// What a column of a typed table holds.
const (
	RegionColumn = "region"
	CodeColumn   = "code"
	UsersColumn  = "users"
	TweetsColumn = "tweets"
	TokensColumn = "tokens"
)

// columnWords are the words by which headings are known, in English and Spanish.
var columnWords = map[string]string{
	"country": RegionColumn, "region": RegionColumn, "país": RegionColumn, "pais": RegionColumn, "región": RegionColumn,
	"code": CodeColumn, "cc": CodeColumn, "código": CodeColumn, "codigo": CodeColumn,
	"users": UsersColumn, "usuarios": UsersColumn,
	"tweets": TweetsColumn, "tuits": TweetsColumn, "messages": TweetsColumn, "mensajes": TweetsColumn,
	"tokens": TokensColumn,
}

// headingNoise is what may stand around the word that names a column.
var headingNoise = regexp.MustCompile(`^(#|no\.|number|número|numero|num\.?|total|country)( of| de)? *|^iso +`)

// ColumnOf says what stands under a heading, or "" if that is not known. A
// heading with more to say, such as "tweets per user", names another column.
func ColumnOf(c *collection.Collection, heading string) string {
	heading = strings.ToLower(strings.Join(strings.Fields(norm.NFC.String(heading)), " "))
	if heading != "" && heading == strings.ToLower(c.RegionHeading) {
		return RegionColumn
	}
	return cmp.Or(columnWords[heading], columnWords[headingNoise.ReplaceAllString(heading, "")])
}

// IsCorpusHeader reports whether a table gives at least two of users, tweets
// and tokens by region, and lists its other columns.
func IsCorpusHeader(c *collection.Collection, header []string) (ok bool, foreign []string) {
	return matchHeader(c, header, 2, func(heading string) bool { return ColumnOf(c, heading) != "" })
}

// isResourcesHeader reports whether a table has most of the collection's
// columns by region, and lists its other columns.
func isResourcesHeader(c *collection.Collection, columns, header []string) (ok bool, foreign []string) {
	return matchHeader(c, header, len(columns)/2+1, func(heading string) bool {
		return slices.ContainsFunc(columns, func(column string) bool {
			return strings.EqualFold(strings.Join(strings.Fields(column), ""), strings.Join(strings.Fields(heading), ""))
		})
	})
}

func matchHeader(c *collection.Collection, header []string, least int, known func(string) bool) (ok bool, foreign []string) {
	byRegion, found := false, 0
	for _, heading := range header {
		switch column := ColumnOf(c, heading); {
		case column == RegionColumn || column == CodeColumn:
			byRegion = true
		case known(heading):
			found++
		case heading != "":
			foreign = append(foreign, heading)
		}
	}
	return byRegion && found >= least, foreign
}
