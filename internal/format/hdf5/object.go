package hdf5

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/dustin/go-humanize"
)

const (
	maxDepth   = 64
	maxObjects = 100_000
)

// The types of message in an object header.
const (
	dataspaceMessage    = 0x01
	linkInfoMessage     = 0x02
	datatypeMessage     = 0x03
	linkMessage         = 0x06
	externalMessage     = 0x07
	layoutMessage       = 0x08
	groupInfoMessage    = 0x0a
	filterMessage       = 0x0b
	attributeMessage    = 0x0c
	continuationMessage = 0x10
	symbolTableMessage  = 0x11
)

// harmless are the messages that say nothing needed here: empty ones, fill values, comments and times.
var harmless = []int64{0x00, 0x04, 0x05, 0x0d, 0x0e, 0x12}

type message struct {
	*cursor
	kind   int64
	shared bool // its body is stored elsewhere
}

// object reads the group or dataset whose header is at address, and all that is under it.
func (r *reader) object(address int64, path string, depth int) (*Object, error) {
	if o, ok := r.objects[address]; ok {
		if o == nil {
			return nil, fmt.Errorf("the group %.200s is inside itself", path)
		}
		return o, nil
	}
	if depth > maxDepth || len(r.objects) >= maxObjects {
		return nil, unsupported("it has more than the limit of %s objects or %d levels of groups", humanize.Comma(maxObjects), maxDepth)
	}
	r.objects[address] = nil
	o := &Object{Attributes: map[string][]string{}}
	if err := r.tolerate(o, path, r.fill(o, address, path, depth)); err != nil {
		return nil, err
	}
	r.objects[address] = o
	return o, nil
}

// An unreadError names a part of one object that is outside the subset.
type unreadError string

func (e unreadError) Error() string { return string(e) }

// tolerate notes an unreadError, so that the rest of the file is still read.
func (r *reader) tolerate(o *Object, path string, err error) error {
	if part, ok := errors.AsType[unreadError](err); ok {
		o.Partial = true
		r.Unread = append(r.Unread, fmt.Sprintf("%.200s has %s", path, part))
		return nil
	}
	return err
}

func (r *reader) fill(o *Object, address int64, path string, depth int) error {
	messages, err := r.messages(address)
	if err != nil {
		return err
	}
	parts := map[int64]*cursor{}
	for _, m := range messages {
		var err error
		switch {
		case slices.Contains(harmless, m.kind), m.kind == groupInfoMessage:
		case m.shared:
			err = unreadError("a shared message")
		case m.kind == attributeMessage:
			err = r.attribute(o, m.cursor)
		case m.kind == symbolTableMessage:
			err = r.group(o, m.cursor, path, depth)
		case m.kind == linkInfoMessage:
			err = unreadError("links of the newer style")
		case m.kind == linkMessage:
			err = r.link(m.cursor, path)
		case slices.Contains([]int64{dataspaceMessage, datatypeMessage, layoutMessage, filterMessage, externalMessage}, m.kind):
			parts[m.kind] = m.cursor
		default:
			err = unreadError(fmt.Sprintf("a message of type %d", m.kind))
		}
		if err := r.tolerate(o, path, err); err != nil {
			return err
		}
	}
	switch {
	case parts[externalMessage] != nil:
		r.External = append(r.External, path)
		o.Partial = true
	case parts[dataspaceMessage] != nil && parts[datatypeMessage] != nil && parts[layoutMessage] != nil:
		return r.dataset(o, parts, path)
	case o.Children != nil || o.Partial:
	case len(parts) == 1 && parts[datatypeMessage] != nil:
		return unreadError("a named datatype")
	default:
		return fmt.Errorf("%.200s is neither a group nor a whole dataset", path)
	}
	return nil
}

// messages gathers an object header's messages from all its blocks.
func (r *reader) messages(address int64) (messages []message, err error) {
	header := r.read(address, 16, "an object header")
	if bytes.HasPrefix(header.data, []byte("OHDR")) {
		return nil, unreadError("a version 2 header")
	}
	if version := header.uint(1); version != 1 {
		header.fail("has the unknown version %d", version)
	}
	if header.err != nil {
		return nil, header.err
	}
	queue := []*cursor{r.once(address+16, header.from(8).uint(4), "a header block")}
	for ; len(queue) > 0; queue = queue[1:] {
		block := queue[0]
		for block.err == nil && block.left() >= 8 {
			kind, length, flags := block.uint(2), block.uint(2), block.uint(4)
			m := message{block.part(length, "a message"), kind, flags&2 != 0}
			if kind == continuationMessage {
				queue = append(queue, r.once(m.uint(8), m.uint(8), "a header block"))
			} else {
				messages = append(messages, m)
			}
			block.err = cmp.Or(m.err, r.spend(messageCost))
		}
		if block.err != nil {
			return nil, block.err
		}
	}
	return messages, nil
}

// messageCost is about the memory that a message takes beyond its own bytes.
const messageCost = 96

// once reads a structure that only one other may point to, so that no cycle is followed.
func (r *reader) once(address, length int64, what string) *cursor {
	c := r.read(address, length, what)
	if r.visited[address] {
		c.fail("is reached twice")
	}
	r.visited[address] = true
	return c
}

// link notes a link to another file. Others of this style are among the unread.
func (r *reader) link(c *cursor, path string) error {
	const hasOrder, hasType, hasCharset, external = 1 << 2, 1 << 3, 1 << 4, 64
	flags := c.from(1).uint(1)
	if flags&hasType == 0 || c.uint(1) != external {
		return c.err
	}
	if flags&hasOrder != 0 {
		c.bytes(8)
	}
	if flags&hasCharset != 0 {
		c.bytes(1)
	}
	r.External = append(r.External, join(path, string(c.bytes(c.uint(1<<(flags&3))))))
	return c.err
}
