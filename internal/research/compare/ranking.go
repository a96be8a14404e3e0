package compare

import (
	"slices"
	"sort"
)

// A ranking keeps the tokens with the lowest figures, in order. Ties go to the earlier.
type ranking []ranked

type ranked struct {
	token  string
	figure float64
}

func (r *ranking) offer(token string, figure float64, limit int) {
	at := sort.Search(len(*r), func(i int) bool { return (*r)[i].figure > figure })
	if at < limit {
		*r = slices.Insert(*r, at, ranked{token, figure})[:min(limit, len(*r)+1)]
	}
}

func (r ranking) tokens() []string {
	tokens := make([]string, len(r))
	for i := range r {
		tokens[i] = r[i].token
	}
	return tokens
}
