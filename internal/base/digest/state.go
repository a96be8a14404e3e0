package digest

import "encoding"

// State returns what Restore needs to go on hashing in another process.
func (h *Hasher) State() []byte {
	state, _ := h.hash.(encoding.BinaryMarshaler).MarshalBinary()
	return state
}

// Restore takes up from the State of a Hasher that had seen size bytes.
func (h *Hasher) Restore(state []byte, size int64) error {
	h.size = size
	return h.hash.(encoding.BinaryUnmarshaler).UnmarshalBinary(state)
}
