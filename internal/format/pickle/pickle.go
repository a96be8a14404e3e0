// Package pickle reads Python's pickles without running them.
//
// A pickle is a program for a stack machine, which may import any name and call
// it. Here a name stays a Name and a call stays an Object, so that the caller
// can see what loading it would do. The binary protocols, 2 to 5, are read. Any
// other instruction is an error, since what follows it cannot be known.
package pickle

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
)

// The limits leave room for some 60,000 tensors in one file.
const (
	maxSize         = 64 << 20
	maxInstructions = 2_000_000
	maxNames        = 1000
)

// A Value is nil, a bool, an int64, a string, a Tuple, a Name, a Persistent, an
// Opaque or an *Object. An *Object may hold itself.
type Value any

type (
	// A Tuple is Python's.
	Tuple []Value
	// A Name is something imported, such as "collections.OrderedDict".
	Name string
	// A Persistent refers to something that is kept outside the pickle.
	Persistent struct{ ID Value }
	// An Opaque is the encoding of a float, of bytes or of a long integer.
	Opaque string
)

// An Object is a list, a set, a dict, or what a call would return.
type Object struct {
	Callee    Value // nil unless it is a call
	Arguments Tuple
	Elements  []Value // what was appended
	Items     []Value // what was set: a key, its value, the next key…
}

// A Pickle is one value, and what making it would import.
type Pickle struct {
	Value Value
	Names []Name
}

// Read reads one pickle, and leaves r at its end. With an error it returns the
// names that Python would have imported by then. A cut is io.ErrUnexpectedEOF.
func Read(r *bufio.Reader) (Pickle, error) {
	m := &machine{r: r, left: maxSize, memo: map[uint64]Value{}}
	for range maxInstructions {
		opcode := byte(m.number(1))
		if opcode == '.' {
			value := m.pop()
			return Pickle{value, m.names}, m.err
		}
		m.step(opcode)
		if m.err != nil {
			return Pickle{Names: m.names}, m.err
		}
	}
	return Pickle{Names: m.names}, errors.New("the pickle is past the limit of 2,000,000 instructions")
}

// A machine keeps its first error, and after that its methods do no harm.
type machine struct {
	r     *bufio.Reader
	left  uint64 // bytes before the limit
	stack []Value
	marks []int // heights of the stack
	memo  map[uint64]Value
	names []Name
	err   error
}

// widths gives the size of the number that follows an opcode.
var widths = [256]int{
	0x80: 1, 0x95: 8, // PROTO, FRAME
	'K': 1, 'M': 2, 'J': 4, 0x8a: 1, 0x8b: 4, // integers
	0x8c: 1, 'X': 4, 0x8d: 8, 'U': 1, 'T': 4, // strings
	'C': 1, 'B': 4, 0x8e: 8, 0x96: 8, // bytes
	'q': 1, 'r': 4, 'h': 1, 'j': 4, // the memo
}

// step follows one instruction. The comments give the names in Python's pickletools.
func (m *machine) step(opcode byte) {
	n := m.number(widths[opcode])
	switch opcode {
	case 0x80, 0x95: // PROTO, FRAME
	case 'N': // NONE
		m.push(nil)
	case 0x88, 0x89: // NEWTRUE, NEWFALSE
		m.push(opcode == 0x88)
	case 'K', 'M', 'J': // BININT1, BININT2, BININT
		m.push(int64(int32(n)))
	case 0x8a, 0x8b: // LONG1, LONG4
		m.push(long(m.text(n)))
	case 'G': // BINFLOAT
		m.push(Opaque(m.text(8)))
	case 0x8c, 'X', 0x8d, 'U', 'T': // BINUNICODE and BINSTRING, of each width
		m.push(m.text(n))
	case 'C', 'B', 0x8e, 0x96: // BINBYTES of each width, BYTEARRAY8
		m.push(Opaque(m.text(n)))

	case '(': // MARK
		m.marks = append(m.marks, len(m.stack))
	case 'q', 'r': // BINPUT, LONG_BINPUT
		m.memo[n] = m.top()
	case 0x94: // MEMOIZE
		m.memo[uint64(len(m.memo))] = m.top()
	case 'h', 'j': // BINGET, LONG_BINGET
		value, ok := m.memo[n]
		m.require(ok, "refers to a value that it has not made")
		m.push(value)

	case ')': // EMPTY_TUPLE
		m.push(Tuple{})
	case 0x85, 0x86, 0x87: // TUPLE1, TUPLE2, TUPLE3
		m.push(m.take(int(opcode - 0x84)))
	case 't', 0x91: // TUPLE, FROZENSET
		m.push(m.takeMarked())
	case ']', '}', 0x8f: // EMPTY_LIST, EMPTY_DICT, EMPTY_SET
		m.push(new(Object))
	case 'a': // APPEND
		m.addElements(m.take(1))
	case 'e', 0x90: // APPENDS, ADDITEMS
		m.addElements(m.takeMarked())
	case 's': // SETITEM
		m.addItems(m.take(2))
	case 'u': // SETITEMS
		m.addItems(m.takeMarked())

	case 'c': // GLOBAL
		module := m.line()
		m.pushName(module, m.line())
	case 0x93: // STACK_GLOBAL
		parts := m.take(2)
		m.pushName(parts[0], parts[1])
	case 'R', 0x81: // REDUCE, NEWOBJ
		parts := m.take(2)
		arguments, _ := parts[1].(Tuple)
		m.push(&Object{Callee: parts[0], Arguments: arguments})
	case 'b': // BUILD, whose state nobody here needs
		m.pop()
	case 'Q': // BINPERSID
		m.push(Persistent{m.pop()})
	default:
		m.fail(fmt.Errorf("the pickle has the instruction %#02x, which saved weights never have", opcode))
	}
}

func (m *machine) fail(err error) {
	if errors.Is(err, io.EOF) {
		err = io.ErrUnexpectedEOF
	}
	if m.err == nil {
		m.err = err
	}
}

func (m *machine) require(ok bool, otherwise string) {
	if !ok {
		m.fail(errors.New("the pickle " + otherwise))
	}
}

// spend counts bytes against the limit, and reports whether they may be read.
func (m *machine) spend(n uint64) bool {
	m.require(n <= m.left, "is past the limit of 64 MiB")
	m.left -= min(n, m.left)
	return m.err == nil
}

func (m *machine) number(width int) (n uint64) {
	for i := 0; i < width && m.spend(1); i++ {
		b, err := m.r.ReadByte()
		m.fail(err)
		n |= uint64(b) << (8 * i)
	}
	return n
}

// text takes memory as the bytes arrive, so a length that lies costs none.
func (m *machine) text(length uint64) string {
	var text strings.Builder
	if !m.spend(length) {
		return ""
	}
	for text.Len() < int(length) && m.err == nil {
		part, err := m.r.Peek(min(int(length)-text.Len(), m.r.Size()))
		m.fail(err)
		text.Write(part)
		_, _ = m.r.Discard(len(part)) // they are in the buffer
	}
	return text.String()
}

func (m *machine) line() string {
	line, err := m.r.ReadSlice('\n')
	m.fail(err)
	m.spend(uint64(len(line)))
	return string(bytes.TrimSuffix(line, []byte("\n")))
}

// long decodes a little-endian integer in two's complement.
func long(encoded string) Value {
	if len(encoded) > 8 {
		return Opaque(encoded)
	}
	var word [8]byte
	copy(word[8-len(encoded):], encoded)
	return int64(binary.LittleEndian.Uint64(word[:])) >> (64 - 8*len(encoded))
}

func (m *machine) push(value Value) { m.stack = append(m.stack, value) }

func (m *machine) pop() Value { return m.take(1)[0] }

func (m *machine) top() Value {
	value := m.pop()
	m.push(value)
	return value
}

// take removes the last n values, none of which may lie under a mark.
func (m *machine) take(n int) Tuple {
	start := len(m.stack) - n
	m.require(start >= 0 && (len(m.marks) == 0 || start >= m.marks[len(m.marks)-1]), "takes a value that it has not made")
	values := make(Tuple, n)
	if m.err == nil {
		copy(values, m.stack[start:])
		m.stack = m.stack[:start]
	}
	return values
}

func (m *machine) takeMarked() Tuple {
	m.require(len(m.marks) > 0, "closes a list that it has not opened")
	if m.err != nil {
		return nil
	}
	start := m.marks[len(m.marks)-1]
	m.marks = m.marks[:len(m.marks)-1]
	return m.take(len(m.stack) - start)
}

func (m *machine) container() *Object {
	object, ok := m.top().(*Object)
	m.require(ok, "adds to a value that holds nothing")
	if !ok {
		return new(Object)
	}
	return object
}

func (m *machine) addElements(values Tuple) {
	object := m.container()
	object.Elements = append(object.Elements, values...)
}

func (m *machine) addItems(values Tuple) {
	m.require(len(values)%2 == 0, "has a key with no value")
	object := m.container()
	object.Items = append(object.Items, values...)
}

func (m *machine) pushName(module, attribute Value) {
	from, isText := module.(string)
	what, isAlsoText := attribute.(string)
	m.require(isText && isAlsoText, "works out a name to import as it runs")
	m.require(len(from)+len(what) < 1000 && len(m.names) < maxNames, "is past the limit of 1,000 names, of 1,000 bytes each")
	if m.err != nil {
		return
	}
	name := Name(from + "." + what)
	if strings.Contains(what, ".") {
		name = Name(from + ":" + what) // a path through attributes must not pass for a module's own name
	}
	if !slices.Contains(m.names, name) {
		m.names = append(m.names, name)
	}
	m.push(name)
}
