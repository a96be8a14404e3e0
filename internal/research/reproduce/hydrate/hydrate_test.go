package hydrate

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/ingeotec/acervo/internal/base/fault"
	"github.com/ingeotec/acervo/internal/format/tweet"
	"github.com/ingeotec/acervo/internal/release/verdict"
	"github.com/ingeotec/acervo/internal/testbed/xtest"
)

// setUp returns two lists of 500 IDs. Of every ten, one is deleted, one edited and two protected.
func setUp(t *testing.T) (x *xtest.Server, h *Hydrator, lists [][]int64, said *[]string) {
	x, lists, said = xtest.Start(t), make([][]int64, 2), new([]string)
	for i := range int64(1000) {
		id := 1050118621198921001 + i
		lists[i/500] = append(lists[i/500], id)
		if x.Protected[id] = i%10 >= 8; i%10 > 0 {
			x.Tweets[id] = tweet.Tweet{ID: id, Text: "hola"}
		}
		if i%10 == 1 {
			x.Edited[id] = id + 1e6
		}
	}
	return x, &Hydrator{URL: x.URL, Token: xtest.Token, Budget: 5, Cache: t.TempDir(), Say: func(format string, args ...any) {
		*said = append(*said, fmt.Sprintf("after %d calls: ", x.Calls)+fmt.Sprintf(format, args...))
	}}, lists, said
}

func fetch(t *testing.T, h *Hydrator, lists [][]int64) []verdict.Lookup {
	t.Helper()
	lookups, _, err := h.Fetch(t.Context(), lists)
	if err != nil {
		t.Fatal(err)
	}
	return lookups
}

var whole = slices.Repeat([]verdict.Lookup{{NotFound: 100, NotAuthorized: 100}}, 2)

func TestBudgetBuysASubsampleOnce(t *testing.T) {
	x, h, lists, said := setUp(t)
	h.Budget = 1.29
	first := fetch(t, h, lists)
	if want := "after 0 calls: the budget covers 258 of 1,000 IDs, and 0 of those are in the cache; the other 258 cost at most $1.29"; (*said)[0] != want {
		t.Errorf("it said %q, want %q", *said, want)
	}
	if first[0].OverBudget != 500-129 || first[1].OverBudget != 500-129 || x.Calls != 3 {
		t.Errorf("%d calls gave %+v, want 3 that ask for 129 IDs of each list", x.Calls, first)
	}
	h.Token = "" // the cache needs none
	if again := fetch(t, h, lists); x.Calls != 3 || !slices.Equal(first, again) {
		t.Errorf("the same budget again made %d calls in all, and gave %+v", x.Calls, again)
	}
	h.Budget, h.Token = 1e9, xtest.Token
	if got := fetch(t, h, lists); !slices.Equal(got, whole) || x.Billed != 700 {
		t.Errorf("got %+v with %d tweets billed, want %+v with each of the 700 billed once", got, x.Billed, whole)
	}
}

func TestQuotaStopsAndTheCacheResumes(t *testing.T) {
	x, h, lists, said := setUp(t)
	x.Quota = 100
	if got := fetch(t, h, lists); got[0].CouldNotAsk != 400 || got[1].CouldNotAsk != 400 || x.Calls != 3 || !strings.Contains((*said)[1], "quota") {
		t.Errorf("%d calls gave %+v and %q", x.Calls, got, *said)
	}
	x.Quota = 0
	if got := fetch(t, h, lists); !slices.Equal(got, whole) || x.Billed != 700 {
		t.Errorf("resuming gave %+v, with %d tweets billed", got, x.Billed)
	}
}

func TestRateLimitsAndOutagesAreWaitedFor(t *testing.T) {
	x, h, lists, _ := setUp(t)
	x.Rate, x.Outages = 4, 1
	if got := fetch(t, h, lists); !slices.Equal(got, whole) || x.Throttled > 0 {
		t.Errorf("got %+v, and was throttled %d times", got, x.Throttled)
	}
	// Another program has used up the window.
	x.Rate, h.Budget = 1, 0.01
	for range 3 {
		other := *h
		other.Cache = t.TempDir()
		if got := fetch(t, &other, lists); got[0].CouldNotAsk > 0 || x.Throttled > 3 {
			t.Errorf("got %+v, and was throttled %d times", got, x.Throttled)
		}
	}
}

func TestRefusals(t *testing.T) {
	for _, c := range []struct {
		token  string
		budget float64
		class  error
		want   string
		calls  int
	}{
		{xtest.Token, 0, fault.Invalid, "up to $5.00 for all 1,000 IDs", 0},
		{xtest.Token, -3, fault.Invalid, "--budget", 0},
		{"", 1, fault.Unauthorized, "set X_BEARER_TOKEN", 0},
		{"expired", 1, fault.Unauthorized, "refused", 1},
	} {
		x, h, lists, _ := setUp(t)
		h.Token, h.Budget = c.token, c.budget
		if _, _, err := h.Fetch(t.Context(), lists); !errors.Is(err, c.class) || !strings.Contains(err.Error(), c.want) || x.Calls != c.calls {
			t.Errorf("%+v: got %v after %d calls", c, err, x.Calls)
		}
	}
}

func TestCacheIsPrivate(t *testing.T) {
	_, h, lists, _ := setUp(t)
	_, replies, err := h.Fetch(t.Context(), lists)
	if err != nil {
		t.Fatal(err)
	}
	if info, err := os.Stat(replies[0]); err != nil || info.Mode().Perm() != 0o600 {
		t.Errorf("a reply is kept as %v, %v", info, err)
	}
}

func TestAnUnavailableTweetIsAskedForOnce(t *testing.T) {
	x, h, lists, _ := setUp(t)
	x.Unavailable, x.Protected = x.Protected, nil
	for range 2 {
		if got := fetch(t, h, lists); !slices.Equal(got, whole) || x.Calls != 10 {
			t.Errorf("%d calls gave %+v, want 10 that give %+v", x.Calls, got, whole)
		}
	}
}

func TestAnAPIThatKnowsOnlyPosts(t *testing.T) {
	x, h, lists, _ := setUp(t)
	x.PostNames = true
	if got := fetch(t, h, lists); !slices.Equal(got, whole) || x.Calls != 11 {
		t.Errorf("%d calls gave %+v, want one refusal and 10 that give %+v", x.Calls, got, whole)
	}
}
