package tensor

import "github.com/ingeotec/acervo/internal/base/pack"

// Span describes a tensor's data for packing.
func (f Float) Span(offset, length int64) pack.Span {
	span := pack.Span{Offset: offset, Length: length, Kind: pack.Text}
	switch f {
	case F16, BF16:
		span.Kind = pack.Float16
	case F32:
		span.Kind = pack.Float32
	case F64:
		span.Kind = pack.Float64
	}
	return span
}
