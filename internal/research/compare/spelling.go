package compare

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/ingeotec/acervo/internal/format/token"
)

// Spellings are the tokens that a query may mean, the likeliest first.
type Spellings struct {
	Tokens []string `json:"tokens"`
}

// SpellingsOf gives what the corpus makes of a query, and then the query
// itself, for vocabularies that were made in another way.
func SpellingsOf(query string) *Spellings {
	typed := strings.TrimSpace(query)
	all := []string{typed, strings.ToLower(typed)}
	if tokens := token.Split(query); len(tokens) == 1 {
		all = append(tokens, all...)
	}
	return &Spellings{slices.Compact(all)}
}

// A Reason is a rule of the corpus that makes a token differ from what was typed.
type Reason string

// The reasons.
const (
	Capitals Reason = "Capitals are counted as small letters."
	Accents  Reason = "Accents are dropped, and ñ is counted as n."
	Repeats  Reason = "A run of one letter is cut to two."
	Laughs   Reason = "An h or a j followed by two or more of a, e, i and itself is taken for a laugh, even inside a word."
	Numbers  Reason = "Every number is counted as 0."
	Hashtags Reason = "Every hashtag is counted as _htag."
	Mentions Reason = "Every mention of a user is counted as _usr."
	Links    Reason = "Every link is counted as _url."
)

// Reasons lists them all.
var Reasons = []Reason{Capitals, Accents, Repeats, Laughs, Numbers, Hashtags, Mentions, Links}

var (
	placeholders = map[string]Reason{"_htag": Hashtags, "_usr": Mentions, "_url": Links}
	laugh        = regexp.MustCompile(`haha|hehe|hihi|jaja|jeje|jiji`)
)

// OddityOf explains a token that nobody would have typed so, and returns "" for any other.
func OddityOf(token string) Reason {
	switch {
	case placeholders[token] != "":
		return placeholders[token]
	case strings.Contains(token, "0"):
		return Numbers
	case laugh.MatchString(token) && laugh.ReplaceAllString(token, "") != "":
		return Laughs
	}
	return ""
}

// reasonsFor says why a typed word is counted as another token.
func reasonsFor(typed, counted string) (reasons []Reason) {
	if typed == counted {
		return nil
	}
	if reason, ok := placeholders[counted]; ok {
		return []Reason{reason}
	}
	lower := strings.ToLower(typed)
	if lower != typed {
		reasons = append(reasons, Capitals)
	}
	if lower == counted {
		return reasons
	}
	if strings.ContainsFunc(norm.NFD.String(lower), unicode.IsMark) {
		reasons = append(reasons, Accents)
	}
	if strings.ContainsFunc(lower, unicode.IsDigit) {
		reasons = append(reasons, Numbers)
	}
	// Placeholders aside, shortening laughs is all that rewriting does to one word.
	var tokenizer token.Tokenizer
	rewritten := string(tokenizer.Rewrite([]byte(typed)))
	if rewritten != typed && laugh.MatchString(counted) {
		reasons = append(reasons, Laughs)
	}
	if hasRunOfThree([]rune(strings.ToLower(rewritten))) {
		reasons = append(reasons, Repeats)
	}
	return reasons
}

func hasRunOfThree(word []rune) bool {
	for i := 2; i < len(word); i++ {
		if unicode.IsLetter(word[i]) && word[i] == word[i-1] && word[i] == word[i-2] {
			return true
		}
	}
	return false
}
