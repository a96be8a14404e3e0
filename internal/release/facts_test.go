package release

import (
	"encoding/json"
	"testing"
)

func TestFactsAreWrittenBackAsTheyWereRead(t *testing.T) {
	for _, text := range []string{`{}`, `{"words":3,"later":{"b":1.50,"a":[null]},"ids":18446744073709551616}`} {
		var facts Facts
		if err := json.Unmarshal([]byte(text), &facts); err != nil {
			t.Fatal(err)
		}
		if got, _ := json.Marshal(facts); string(got) != text {
			t.Errorf("got %s, want %s", got, text)
		}
	}
	if err := json.Unmarshal([]byte(`[1]`), new(Facts)); err == nil {
		t.Error("a list passed for facts")
	}
}
