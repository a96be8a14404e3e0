package check

import (
	"encoding/binary"
	"encoding/json"
	"math"
	"slices"
)

// packed is a list of fixed-size values that JSON holds as base64, in a third of the room.
type packed[T any] []T

func (p packed[T]) MarshalJSON() ([]byte, error) {
	data, err := binary.Append(nil, binary.LittleEndian, []T(p))
	if err != nil {
		return nil, err
	}
	return json.Marshal(data)
}

func (p *packed[T]) UnmarshalJSON(text []byte) error {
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

// A wordSample stands for a set of words. It keeps the lowest hashes, so
// samples of two sets pick the same words wherever the sets agree.
type wordSample struct {
	Count  int64          `json:"count"`  // of the whole set
	Hashes packed[uint32] `json:"hashes"` // in order
}

func (s *wordSample) add(hash uint64) {
	s.Count++
	if h := uint32(hash >> 32); h <= s.limit() {
		if i, found := slices.BinarySearch(s.Hashes, h); !found {
			s.Hashes = slices.Insert(s.Hashes, i, h)[:min(len(s.Hashes)+1, sampleSize)]
		}
	}
}

// limit returns the hash up to which the sample is the whole set.
func (s *wordSample) limit() uint32 {
	if len(s.Hashes) < sampleSize {
		return math.MaxUint32
	}
	return s.Hashes[sampleSize-1]
}

// lacks reports whether a word is known not to be in the set.
func (s *wordSample) lacks(hash uint64) bool {
	_, found := slices.BinarySearch(s.Hashes, uint32(hash>>32))
	return !found && uint32(hash>>32) <= s.limit()
}

// shareNotIn estimates the share of the words that another set lacks.
func (s *wordSample) shareNotIn(other *wordSample) float64 {
	var compared, lacking float64
	for _, h := range s.Hashes {
		if h <= other.limit() {
			compared++
		}
		if other.lacks(uint64(h) << 32) {
			lacking++
		}
	}
	return lacking / max(compared, 1)
}
