package bounded

import (
	"encoding/binary"
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/cespare/xxhash/v2"
)

// Packed is a list of fixed-size values that JSON holds as base64, in a third of the room.
type Packed[T any] []T

// MarshalJSON implements json.Marshaler.
func (p Packed[T]) MarshalJSON() ([]byte, error) {
	data, err := binary.Append(nil, binary.LittleEndian, []T(p))
	if err != nil {
		return nil, err
	}
	return json.Marshal(data)
}

// UnmarshalJSON implements json.Unmarshaler.
func (p *Packed[T]) UnmarshalJSON(text []byte) error {
	var data []byte
	if err := json.Unmarshal(text, &data); err != nil {
		return err
	}
	*p = make([]T, len(data)/binary.Size(new(T)))
	_, err := binary.Decode(data, binary.LittleEndian, []T(*p))
	return err
}

// sampleSize makes a share of the words exact up to that many, and beyond
// them good to about one part in a hundred.
const sampleSize = 4096

// A WordSample stands for a set of words. It keeps the lowest hashes, so
// samples of two sets pick the same words wherever the sets agree.
type WordSample struct {
	Count  int64          `json:"count"`  // of the whole set
	Hashes Packed[uint32] `json:"hashes"` // in order
}

// Add takes the xxhash of the next word.
func (s *WordSample) Add(hash uint64) {
	s.Count++
	if h := uint32(hash >> 32); h <= s.limit() {
		if i, found := slices.BinarySearch(s.Hashes, h); !found {
			s.Hashes = slices.Insert(s.Hashes, i, h)[:min(len(s.Hashes)+1, sampleSize)]
		}
	}
}

// limit returns the hash up to which the sample is the whole set.
func (s *WordSample) limit() uint32 {
	if len(s.Hashes) < sampleSize {
		return math.MaxUint32
	}
	return s.Hashes[sampleSize-1]
}

// Lacks reports whether a word is known not to be in the set.
func (s *WordSample) Lacks(hash uint64) bool {
	_, found := slices.BinarySearch(s.Hashes, uint32(hash>>32))
	return !found && uint32(hash>>32) <= s.limit()
}

// ShareNotIn estimates the share of the words that another set lacks.
func (s *WordSample) ShareNotIn(other *WordSample) float64 {
	var compared, lacking float64
	for _, h := range s.Hashes {
		if h <= other.limit() {
			compared++
		}
		if other.Lacks(uint64(h) << 32) {
			lacking++
		}
	}
	return lacking / max(compared, 1)
}

// FirstWord formats the first word whose hash matches, and is empty if none does.
func FirstWord(words []string, format string, matches func(hash uint64) bool) string {
	for _, word := range words {
		// JSON has put U+FFFD in place of bytes that were not UTF-8, and so changed the hash.
		if !strings.ContainsRune(word, '\uFFFD') && matches(xxhash.Sum64String(word)) {
			return fmt.Sprintf(format, word)
		}
	}
	return ""
}
