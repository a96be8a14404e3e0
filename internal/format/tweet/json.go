package tweet

import (
	"bytes"
	"cmp"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/goccy/go-json"
)

// An object is any that a line may hold: a tweet of either API, a response
// that holds several, or a notice.
type object struct {
	ID       digits  `json:"id"`
	IDText   digits  `json:"id_str"`
	Text     *string `json:"text"`
	Language any     `json:"lang"`

	// API v1.1.
	FullText  *string `json:"full_text"`
	Truncated bool    `json:"truncated"`
	Extended  struct {
		FullText *string `json:"full_text"`
	} `json:"extended_tweet"`
	User struct {
		ID     digits `json:"id"`
		IDText digits `json:"id_str"`
	} `json:"user"`
	Place struct {
		Country any             `json:"country_code"`
		Box     json.RawMessage `json:"bounding_box"`
	} `json:"place"`
	Statuses json.RawMessage `json:"statuses"`

	// API v2, whose "tweet" became "post" in 2026.
	Author    digits `json:"author_id"`
	NoteTweet note   `json:"note_tweet"`
	NotePost  note   `json:"note_post"`
	Geo       struct {
		PlaceID string `json:"place_id"`
		Country any    `json:"country_code"` // once flattened
	} `json:"geo"`
	Data     json.RawMessage `json:"data"`
	Includes struct {
		Places []place `json:"places"`
	} `json:"includes"`
}

type note struct {
	Text *string `json:"text"`
}

type place struct {
	ID      string `json:"id"`
	Country any    `json:"country_code"`
}

// digits is an ID, written as a number or as a string.
type digits string

func (d *digits) UnmarshalJSON(data []byte) error {
	if string(data) != "null" {
		*d = digits(bytes.Trim(data, `"`))
	}
	return nil
}

// notices are the keys of the objects that streams and responses send in place of tweets.
var notices = []string{
	"delete", "limit", "scrub_geo", "status_withheld", "user_withheld", "warning", "disconnect", "errors", "meta",
}

var (
	errNotJSON = errors.New("the line is not one whole JSON value, or gives a field of a tweet the wrong type")
	errNoTweet = errors.New("the line is JSON, but no tweet: it has no text")
)

// appendLine appends the tweets of a line that is not blank. A notice has none.
func appendLine(tweets []Tweet, line []byte) ([]Tweet, error) {
	if line[0] != '{' && line[0] != '[' {
		line = line[bytes.LastIndexByte(line, '\t')+1:] // after a key
	}
	objects, err := decodeObjects(line)
	var places []place
	if err == nil && len(objects) == 1 && objects[0].text() == nil {
		switch response := &objects[0]; {
		case response.Data != nil:
			places = response.Includes.Places
			objects, err = decodeObjects(response.Data)
		case response.Statuses != nil:
			objects, err = decodeObjects(response.Statuses)
		case strings.HasPrefix(string(response.ID), "{"):
			objects, err = decodeLookupMap([]byte(response.ID))
		case isNotice(line):
			return tweets, nil
		}
	}
	if err != nil {
		return tweets, errNotJSON
	}
	for i := range objects {
		if t, problem := objects[i].tweet(places); problem != nil {
			err = problem
		} else {
			tweets = append(tweets, t)
		}
	}
	return tweets, err
}

// decodeObjects reads one object, or an array of them.
func decodeObjects(data []byte) ([]object, error) {
	objects := make([]object, 1)
	if bytes.HasPrefix(data, []byte{'['}) {
		err := json.Unmarshal(data, &objects)
		return objects, err
	}
	return objects, json.Unmarshal(data, &objects[0])
}

// decodeLookupMap reads what a lookup of API v1.1 puts under "id" with map=true:
// each ID that was asked for, with its tweet or, if that is gone, with null.
func decodeLookupMap(data []byte) (objects []object, err error) {
	var byID map[string]*object
	if err := json.Unmarshal(data, &byID); err != nil {
		return nil, err
	}
	for _, id := range slices.Sorted(maps.Keys(byID)) {
		if byID[id] != nil {
			objects = append(objects, *byID[id])
		}
	}
	return objects, nil
}

func isNotice(line []byte) bool {
	var keys map[string]json.RawMessage
	return json.Unmarshal(line, &keys) == nil && slices.ContainsFunc(notices, func(key string) bool { return keys[key] != nil })
}

func (o *object) text() *string {
	return cmp.Or(o.Extended.FullText, o.FullText, o.NoteTweet.Text, o.NotePost.Text, o.Text)
}

func (o *object) tweet(places []place) (Tweet, error) {
	text := o.text()
	if text == nil {
		return Tweet{}, errNoTweet
	}
	t := Tweet{Text: *text, Cut: o.Truncated && text == o.Text}
	t.Language, _ = o.Language.(string)
	country := o.Geo.Country
	if o.Place.Country != nil {
		country, t.BadBox = o.Place.Country, !hasRing(o.Place.Box)
	} else if i := slices.IndexFunc(places, func(p place) bool { return p.ID == o.Geo.PlaceID }); i >= 0 {
		country = places[i].Country
	}
	t.Country, _ = country.(string)
	t.Placed = country != nil
	err := t.setIDs(string(cmp.Or(o.IDText, o.ID)), string(cmp.Or(o.User.IDText, o.User.ID, o.Author)))
	return t, err
}

// hasRing reports whether a box's first ring is points of equally many numbers.
func hasRing(data []byte) bool {
	var box struct {
		Rings [1][][]*float64 `json:"coordinates"`
	}
	if json.Unmarshal(data, &box) != nil {
		return false
	}
	ring := box.Rings[0]
	return len(ring) > 0 && !slices.ContainsFunc(ring, func(point []*float64) bool {
		return len(point) < 2 || len(point) != len(ring[0]) || slices.Contains(point, nil)
	})
}
