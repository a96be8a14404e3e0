package transformers

import (
	"bufio"
	"encoding/json"
	"errors"

	"github.com/ingeotec/acervo/internal/check"
)

// A tokenizer is the sketch of one: how many rows of an embedding its IDs need.
type tokenizer struct {
	Rows        int64 `json:"rows"`
	SpecialRows int64 `json:"special_rows,omitempty"` // for the added tokens that text does not ordinarily hold
}

// A vocabulary is the number of rows needed by tokens in a list, or by a map from tokens to IDs.
type vocabulary int64

// UnmarshalJSON implements json.Unmarshaler.
func (v *vocabulary) UnmarshalJSON(text []byte) error {
	var list []skipped
	if text[0] == '[' && json.Unmarshal(text, &list) == nil {
		*v = vocabulary(len(list))
		return nil
	}
	var ids map[string]uint32
	if json.Unmarshal(text, &ids) != nil {
		return errors.New("its vocabulary does not map tokens to IDs")
	}
	for _, id := range ids {
		*v = max(*v, vocabulary(id)+1)
	}
	return nil
}

// skipped stands for any JSON value, and takes no memory.
type skipped struct{}

// UnmarshalJSON implements json.Unmarshaler.
func (*skipped) UnmarshalJSON([]byte) error { return nil }

func inspectTokenizer(f *check.File) {
	var saved struct {
		Model struct {
			Vocabulary *vocabulary `json:"vocab"`
		} `json:"model"`
		Added []struct {
			ID      uint32 `json:"id"`
			Special bool   `json:"special"`
		} `json:"added_tokens"`
	}
	if !decode(f, &saved) {
		return
	}
	if saved.Model.Vocabulary == nil {
		f.Add(ruleUnreadable, 0, "it has no model with a vocab")
		return
	}
	t := tokenizer{Rows: int64(*saved.Model.Vocabulary)}
	for _, token := range saved.Added {
		if token.Special {
			t.SpecialRows = max(t.SpecialRows, int64(token.ID)+1)
		} else {
			t.Rows = max(t.Rows, int64(token.ID)+1)
		}
	}
	f.Sketch = t
}

// inspectVocabulary reads a vocab.json. That of a model of speech may have a map for each language instead.
func inspectVocabulary(f *check.File) {
	var text json.RawMessage
	var rows vocabulary
	if decode(f, &text) && json.Unmarshal(text, &rows) == nil {
		f.Sketch = tokenizer{Rows: int64(rows)}
	}
}

// inspectWordList reads a vocab.txt, where a token's ID is its line.
func inspectWordList(f *check.File) {
	var t tokenizer
	lines := bufio.NewScanner(f.Reader)
	for line := int64(1); lines.Scan(); line++ {
		if len(lines.Bytes()) > 0 {
			t.Rows = line
		}
	}
	if lines.Err() != nil {
		f.Add(check.RuleNotInspected, 0, "it has a line longer than 64 KiB, so its tokens were not counted")
		return
	}
	f.Sketch = t
}
