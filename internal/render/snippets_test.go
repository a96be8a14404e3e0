package render

import "testing"

func TestAPublicPageLeadsToNoLoopbackAddress(t *testing.T) {
	const public, local = "https://models.example.org", "http://localhost:9000"
	for pair, want := range map[[2]string]bool{
		{public, public}: true, {local, public}: true, {local, local}: true, {public, local}: false, {local, ""}: false,
	} {
		if got := (Published{Base: pair[0]}).Reaches(pair[1]); got != want {
			t.Errorf("a page at %s reaches %q: %t", pair[0], pair[1], got)
		}
	}
}
