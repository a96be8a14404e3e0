package pytorch

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"maps"

	"github.com/ingeotec/acervo/internal/format/pickle"
)

// legacyMagic is the number in the first pickle.
const legacyMagic = "\x8a\x0a\x6c\xfc\x9c\x46\xf9\x20\x6a\xa8\x50\x19"

// startsAsLegacy reports whether a file has the layout of before PyTorch 1.6.
func startsAsLegacy(head []byte) bool {
	const room = 2 + 9 + len(legacyMagic) // for the protocol, and from the fourth on a frame
	return bytes.HasPrefix(head, []byte{0x80}) && bytes.Contains(head[:min(len(head), room)], []byte(legacyMagic))
}

// ReadLegacy reads such a file, with all its values.
func (f *File) ReadLegacy(r *bufio.Reader) error {
	order, err := f.readLegacyPickles(r)
	if err != nil {
		return err
	}
	buffer := make([]byte, scanBuffer)
	for _, storage := range order {
		var count int64
		if err := binary.Read(r, binary.LittleEndian, &count); err != nil {
			return fmt.Errorf("%w: it ends before the tensor %.80q", ErrTruncated, storage.Name)
		}
		if count != storage.count {
			return fmt.Errorf("the tensor %.80q should have %d values, but has %d", storage.Name, storage.count, count)
		}
		if err := storage.scan(r, buffer); err != nil {
			return err
		}
	}
	return nil
}

// readLegacyPickles returns the storages in the order in which they follow.
func (f *File) readLegacyPickles(r *bufio.Reader) (order []*Storage, err error) {
	var object, keys pickle.Value
	for range 5 {
		object = keys
		if keys, err = f.readPickle(r); err != nil {
			return nil, err
		}
	}
	if err := f.findTensors(object); err != nil {
		return nil, err
	}
	list, ok := keys.(*pickle.Object)
	if !ok || len(list.Elements) != len(f.Storages) {
		return nil, errKeys
	}
	unlisted := maps.Clone(f.Storages)
	for _, element := range list.Elements {
		key, _ := element.(string)
		if unlisted[key] == nil {
			return nil, errKeys
		}
		order = append(order, unlisted[key])
		delete(unlisted, key)
	}
	return order, nil
}

var errKeys = errors.New("its list of storages is not that of its tensors")
