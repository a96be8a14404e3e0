package hydrate

import (
	"bytes"
	"cmp"
	"encoding/json"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/ingeotec/acervo/internal/base/digest"
	"github.com/ingeotec/acervo/internal/base/durable"
	"github.com/ingeotec/acervo/internal/base/fault"
	"github.com/ingeotec/acervo/internal/release/verdict"
)

// An answer is what the API said of an ID.
type answer uint8

const (
	unanswered answer = iota
	notFound
	notAuthorized
	found
)

// A reply is the part of a lookup's response that says what became of each ID.
type reply struct {
	Data []struct {
		ID       string   `json:"id"`
		Versions []string `json:"edit_history_tweet_ids"`
		Posts    []string `json:"edit_history_post_ids"`
	} `json:"data"`
	Errors []problem `json:"errors"`
}

// A problem says why a reply lacks a tweet, or something that a tweet refers to.
type problem struct {
	Type         string `json:"type"`
	Parameter    string `json:"parameter"`
	ResourceType string `json:"resource_type"`
	ResourceID   string `json:"resource_id"`
	Value        string `json:"value"`
}

// answer is unanswered for a problem with an expansion, and for one that may pass.
func (p problem) answer() answer {
	// resource-unavailable names no parameter.
	aboutTweet := p.Parameter == "ids" || p.Parameter == "" && (p.ResourceType == "tweet" || p.ResourceType == "post")
	if !aboutTweet {
		return unanswered
	}
	switch path.Base(p.Type) {
	case "resource-not-found":
		return notFound
	case "not-authorized-for-resource", "resource-unavailable", "disallowed-resource":
		return notAuthorized
	}
	return unanswered
}

const replySuffix = ".reply.json"

// A cache is a folder with each reply in a file of one line, as twarc2 writes
// them, so that it can be read as any other tweets.
type cache struct {
	dir     string
	files   []string
	answers map[int64]answer
}

func openCache(dir string) (*cache, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	c := &cache{dir: dir, answers: map[int64]answer{}}
	for _, entry := range entries {
		if !strings.HasSuffix(entry.Name(), replySuffix) {
			continue
		}
		name := filepath.Join(dir, entry.Name())
		data, err := os.ReadFile(name)
		if err != nil {
			return nil, err
		}
		if err := c.note(name, data); err != nil {
			return nil, fault.Invalid.Errorf("%s is damaged; remove it, and its tweets will be asked for again", name)
		}
	}
	return c, nil
}

func (c *cache) put(data []byte) error {
	var line bytes.Buffer
	if err := json.Compact(&line, data); err != nil {
		return err
	}
	name := filepath.Join(c.dir, digest.Of(data).String()[:32]+replySuffix)
	if err := durable.WriteFile(name, append(line.Bytes(), '\n'), 0o600); err != nil {
		return err
	}
	return c.note(name, data)
}

func (c *cache) note(name string, data []byte) error {
	var r reply
	if err := json.Unmarshal(data, &r); err != nil {
		return err
	}
	set := func(text string, a answer) {
		if id, err := strconv.ParseInt(text, 10, 64); err == nil {
			c.answers[id] = max(c.answers[id], a)
		}
	}
	for _, tweet := range r.Data {
		set(tweet.ID, found)
		// An edited tweet comes back under a new ID, and the text asked for is gone.
		for _, version := range slices.Concat(tweet.Versions, tweet.Posts) {
			set(version, notFound)
		}
	}
	for _, p := range r.Errors {
		set(cmp.Or(p.ResourceID, p.Value), p.answer())
	}
	c.files = append(c.files, name)
	return nil
}

// account says why some of a list's tweets are not in the cache. plan is sorted.
func (c *cache) account(ids, plan []int64) (l verdict.Lookup) {
	for _, id := range ids {
		switch _, planned := slices.BinarySearch(plan, id); {
		case c.answers[id] == found:
		case c.answers[id] == notFound:
			l.NotFound++
		case c.answers[id] == notAuthorized:
			l.NotAuthorized++
		case planned:
			l.CouldNotAsk++
		default:
			l.OverBudget++
		}
	}
	return l
}
