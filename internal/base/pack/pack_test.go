package pack

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

func packed(t testing.TB, layout Layout, file []byte, offset, length int) []byte {
	t.Helper()
	var out bytes.Buffer
	n, err := Packer{Layout: layout, Offset: int64(offset), Length: int64(length)}.Copy(&out, bytes.NewReader(file[offset:]))
	if err != nil || n != int64(out.Len()) {
		t.Fatalf("wrote %d of %d bytes: %v", n, out.Len(), err)
	}
	return out.Bytes()
}

func unpacked(stream []byte) ([]byte, error) {
	r := NewReader(bytes.NewReader(stream))
	defer r.Close()
	return io.ReadAll(r)
}

// sample returns about size bytes of a kind, as a model would hold them. One seeded row in twenty is trained.
func sample(random *rand.Rand, kind Kind, size int) (Span, []byte) {
	span := Span{Kind: kind}
	weight := func() uint32 { return math.Float32bits(float32(random.NormFloat64() * 0.02)) }
	var data []byte
	if kind == Seeded {
		span.Columns = 1 + random.IntN(300)
		span.Generator = NewUniform(random.Uint32(), 1/float32(span.Columns))
		data = make([]byte, (size/4/span.Columns+1)*4*span.Columns)
		generator := span.Generator.rows(span.Columns)
		for row := range slices.Chunk(data, 4*span.Columns) {
			generator.fill(row)
			generator.advance()
		}
		for at := 0; at < len(data); at += 4 {
			if at/4/span.Columns%20 == 7 {
				binary.LittleEndian.PutUint32(data[at:], weight())
			}
		}
	}
	for len(data) < size {
		switch kind {
		case Text:
			data = append(data, strings.Fields("la de que el en y a los")[random.IntN(8)]+" "...)
		case Decimals:
			data = fmt.Appendf(data, "%.5g ", random.NormFloat64()*0.02)
			if random.IntN(300) == 0 {
				data = append(data, "\nmañana "...)
			}
		case Float16:
			data = binary.LittleEndian.AppendUint16(data, uint16(weight()>>16))
		case Float32:
			data = binary.LittleEndian.AppendUint32(data, weight())
		case Float64:
			data = binary.LittleEndian.AppendUint64(data, math.Float64bits(random.NormFloat64()))
		default:
			data = binary.LittleEndian.AppendUint64(data, random.Uint64())
		}
	}
	span.Length = int64(len(data))
	return span, data
}

func mixedFile(random *rand.Rand, spanSize int) (layout Layout, file []byte) {
	for _, kind := range random.Perm(int(Decimals) + 1) {
		file = append(file, make([]byte, random.IntN(9))...)
		span, data := sample(random, Kind(kind), 1+random.IntN(spanSize))
		span.Offset = int64(len(file))
		layout, file = layout.Add(span), append(file, data...)
	}
	return layout, file
}

func TestAnyRangeComesBackUnderAnyLayout(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for round := range 60 {
		spanSize := []int{40, 5000, 2 * maxBlock}[round%3]
		layout, file := mixedFile(random, spanSize)
		if round%2 == 1 {
			layout, _ = mixedFile(random, spanSize) // another file's
		}
		offset := random.IntN(len(file))
		length := random.IntN(len(file) - offset + 1)
		got, err := unpacked(packed(t, layout, file, offset, length))
		if err != nil || !bytes.Equal(got, file[offset:][:length]) {
			t.Fatalf("round %d: %d bytes from %d came back as %d others: %v", round, length, offset, len(got), err)
		}
	}
}

func TestProseThatIsTakenForDecimalsGoesInZstd(t *testing.T) {
	span, file := sample(rand.New(rand.NewPCG(8, 8)), Text, maxBlock)
	asText := packed(t, Layout{span}, file, 0, len(file))
	span.Kind = Decimals
	if got := packed(t, Layout{span}, file, 0, len(file)); len(got) > len(asText) {
		t.Errorf("it took %d bytes, and %d as text", len(got), len(asText))
	}
}

func TestRowsTooWideForTheGeneratorComeBack(t *testing.T) {
	span, file := sample(rand.New(rand.NewPCG(7, 7)), Float32, maxBlock)
	span.Kind = Seeded
	span.Columns = maxColumns + 1
	if got, err := unpacked(packed(t, Layout{span}, file, 0, len(file))); err != nil || !bytes.Equal(got, file) {
		t.Errorf("%d bytes came back as %d others: %v", len(file), len(got), err)
	}
}

func TestPlanesOfAnyLengthAndSkewComeBack(t *testing.T) {
	random, c := rand.New(rand.NewPCG(6, 6)), new(coder)
	for round := range 20_000 {
		plane := make([]byte, round%2100)
		if round%500 == 0 {
			plane = make([]byte, random.IntN(maxBlock/2+1))
		}
		symbols := 1 << random.IntN(9)
		for range len(plane) >> random.IntN(11) {
			plane[random.IntN(len(plane))] = byte(random.IntN(symbols) * 37)
		}
		got := make([]byte, len(plane))
		if rest, ok := c.decodePlane(got, c.encodePlane(nil, plane)); !ok || len(rest) > 0 || !bytes.Equal(got, plane) {
			t.Fatalf("round %d: a plane of %d bytes did not come back", round, len(plane))
		}
	}
}

func TestShareOfBytesLeft(t *testing.T) {
	for kind, most := range map[Kind]float64{Raw: 1.001, Text: 0.4, Float16: 0.68, Float32: 0.84, Float64: 0.91, Seeded: 0.05, Decimals: 0.38} {
		span, file := sample(rand.New(rand.NewPCG(2, 2)), kind, 1<<20)
		// An odd start must not spoil the blocks that follow.
		if share := float64(len(packed(t, Layout{span}, file, 1, len(file)-1))) / float64(len(file)); share > most {
			t.Errorf("kind %d: %.3f of the bytes are left, want at most %.3f", kind, share, most)
		}
	}
}

func TestNoCutOrFlippedBitGivesAWrongByte(t *testing.T) {
	layout, file := mixedFile(rand.New(rand.NewPCG(3, 3)), 600)
	stream := packed(t, layout, file, 0, len(file))
	for at := range stream {
		if got, _ := unpacked(stream[:at]); len(got) == len(file) || !bytes.HasPrefix(file, got) {
			t.Fatalf("a cut at %d gave all the file, or wrong bytes", at)
		}
		flipped := bytes.Clone(stream)
		flipped[at] ^= 1 << (at % 8)
		if got, err := unpacked(flipped); err == nil || !bytes.HasPrefix(file, got) {
			t.Fatalf("a flipped bit at %d gave wrong bytes, or no error: %v", at, err)
		}
	}
}

func block(kind Kind, plainLength int, payload []byte) []byte {
	b := append(make([]byte, headerSize), payload...)
	seal(b, kind, plainLength)
	return b
}

func TestBlocksThatClaimTooMuchAreRefused(t *testing.T) {
	bomb := zstdEncoder().EncodeAll(make([]byte, 8<<20), nil)
	for name, stream := range map[string][]byte{
		"over the limit":      block(Text, 8<<20, bomb),
		"more than it says":   block(Text, maxBlock, bomb),
		"less than it says":   block(Raw, 10, []byte("short")),
		"nothing":             block(Raw, 0, nil),
		"an unknown kind":     block(99, 10, []byte("what")),
		"rows of no columns":  block(Seeded, 100, make([]byte, 40)),
		"rows too long":       block(Seeded, 4*(maxColumns+1), append(binary.LittleEndian.AppendUint32(nil, maxColumns+1), make([]byte, 40)...)),
		"too few other pairs": block(Decimals, 100, []byte{1, 0, 0, 0, otherPair, 'l', 'a'}),
		"a plane too long":    block(Float16, 100, []byte{0xff, 0xff, 0xff, 0xff, 0}),
	} {
		if got, err := unpacked(stream); !errors.Is(err, ErrDamaged) || len(got) > 0 {
			t.Errorf("%s: got %d bytes and %v", name, len(got), err)
		}
	}
}

// FuzzReader seals what it is given, so that the checksum does not hide the decoders.
func FuzzReader(f *testing.F) {
	for kind := range Decimals + 1 {
		span, file := sample(rand.New(rand.NewPCG(4, 4)), kind, 3000)
		f.Add(byte(kind), uint32(len(file)), packed(f, Layout{span}, file, 0, len(file))[headerSize:])
	}
	f.Fuzz(func(t *testing.T, kind byte, length uint32, data []byte) {
		_, _ = unpacked(data)
		got, err := unpacked(block(Kind(kind), int(length), data))
		if err == nil && len(got) != int(length) || len(got) > maxBlock {
			t.Fatalf("a block of %d bytes gave %d", length, len(got))
		}
		layout := Layout{{Length: int64(len(data)), Kind: Kind(kind), Columns: int(length % 9), Generator: NewUniform(length, 1)}}
		if got, err := unpacked(packed(t, layout, data, 0, len(data))); err != nil || !bytes.Equal(got, data) {
			t.Fatalf("the bytes did not come back: %v", err)
		}
	})
}

func TestUniformGivesFastTextsValues(t *testing.T) {
	for seed, want := range map[uint32][]float32{
		0: {-0.10374188, 0.09790282, -0.07757755},
		1: {-0.10374188, 0.09790282, -0.07757755},
		2: {-0.08248378, 0.07080564},
	} {
		for i, value := range want {
			var got [4]byte
			NewUniform(seed, 1.0/8).Skip(int64(i)).rows(1).fill(got[:])
			if got := math.Float32frombits(binary.LittleEndian.Uint32(got[:])); math.Abs(float64(got-value)) > 1e-8 {
				t.Errorf("seed %d, value %d: got %v, want %v", seed, i, got, value)
			}
		}
	}
}

func TestLeapsGiveTheDrawsThatStepsDo(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 7))
	starts := []uint64{1, 2, modulus - 2, modulus - 1}
	for range 200 {
		starts = append(starts, 1+random.Uint64N(modulus-1))
	}
	for _, start := range starts {
		want := start * multiplier % modulus
		for column, leap := range columnLeaps() {
			if got := leap.from(start); got != want {
				t.Fatalf("from %d, column %d draws %d, want %d", start, column, got, want)
			}
			want = want * multiplier % modulus * multiplier % modulus
		}
	}
}

func TestValuesAreNearlyAlwaysTheLibrarys(t *testing.T) {
	const values, span = 10_000_000, modulus - 1
	bound := float32(1.0 / 300)
	shaper := newShaper(bound)
	differing := 0
	for i, second := 0, uint64(1); i < values; i++ {
		first := second * multiplier % modulus
		second = first * multiplier % modulus
		// The conversions keep the compiler from fusing.
		share := (float64(first-1) + float64(float64(second-1)*span)) / (span * span)
		want := float32(float64(share*2*float64(bound)) - float64(bound))
		if shaper.value(first) != math.Float32bits(want) {
			differing++
		}
	}
	if differing > 3*values/1_000_000 {
		t.Errorf("%d of %d values differ", differing, values)
	}
}

func TestGauge(t *testing.T) {
	now := time.Now()
	run := func(g *Gauge, windows int, rate int64) bool {
		for range windows {
			now = now.Add(window)
			g.movedAt(now, rate)
		}
		return g.Packs()
	}
	if run(&Gauge{plainRate: 2e9, start: now}, 30, 1e6) {
		t.Error("it packs on a fast link that waits for a disk")
	}
	g := &Gauge{plainRate: 100e6, start: now}
	if !run(g, 30, 400e6) || !run(g, slowWindows-1, 1e6) || !run(g, 1, 400e6) {
		t.Error("it gives up packing that wins, but for a moment")
	}
	if run(g, slowWindows, 50e6) {
		t.Error("it goes on packing that loses")
	}
	if !run(g, restWindows, 20e6) || !run(g, 30, 50e6) {
		t.Error("it does not pack once the link has become slower")
	}
}

func TestProbeTellsSlowLinksFromFast(t *testing.T) {
	for name, c := range map[string]struct {
		rate, burst float64
		hiccup      time.Duration
		packs       bool
	}{
		"slow":                  {rate: 25e6, packs: true},
		"limited after a burst": {rate: 125e6, burst: 3e6, packs: true},
		"fast":                  {rate: 2e9},
		"fast after a hiccup":   {rate: 2e9, hiccup: time.Second},
	} {
		synctest.Test(t, func(t *testing.T) {
			var g Gauge
			g.Probe(1<<30, func(n int64) (int64, error) {
				free := min(c.burst, float64(n))
				time.Sleep(c.hiccup + time.Duration((float64(n)-free)/c.rate*1e9))
				c.burst, c.hiccup = c.burst-free, 0
				return n, nil
			})
			if g.Packs() != c.packs {
				t.Errorf("%s: it measured %.0f bytes a second", name, g.plainRate)
			}
		})
	}
}

func BenchmarkPack(b *testing.B) {
	for name, kind := range map[string]Kind{"float16": Float16, "float32": Float32, "seeded": Seeded, "decimals": Decimals} {
		span, file := sample(rand.New(rand.NewPCG(5, 5)), kind, 4<<20)
		stream := packed(b, Layout{span}, file, 0, len(file))
		b.Run(name+"/pack", func(b *testing.B) {
			b.SetBytes(span.Length)
			for b.Loop() {
				_, _ = Packer{Layout: Layout{span}, Length: span.Length}.Copy(io.Discard, bytes.NewReader(file))
			}
		})
		b.Run(name+"/unpack", func(b *testing.B) {
			b.SetBytes(span.Length)
			for b.Loop() {
				_, _ = io.Copy(io.Discard, NewReader(bytes.NewReader(stream)))
			}
		})
	}
}
