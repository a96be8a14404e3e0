package blob

import "github.com/minio/crc64nvme"

// PartSize is the size of the parts that have a checksum of their own. At S3's
// limit of 10,000 parts it allows a file of 671 GB.
const PartSize = 64 << 20

// Checksums are the CRC-64/NVME values that S3 can check as it receives a
// blob. They are worked out while the blob is stored, so that no mirror hashes
// it again. The zero value is ready to be written to.
type Checksums struct {
	Size  int64
	Parts []uint64 // of each PartSize bytes
}

func (c *Checksums) Write(p []byte) (int, error) {
	for rest := p; len(rest) > 0; {
		filled := c.Size % PartSize
		if filled == 0 {
			c.Parts = append(c.Parts, 0)
		}
		n := min(int64(len(rest)), PartSize-filled)
		last := &c.Parts[len(c.Parts)-1]
		*last = crc64nvme.Update(*last, rest[:n])
		c.Size, rest = c.Size+n, rest[n:]
	}
	return len(p), nil
}

// Whole returns the checksum of all the bytes.
func (c Checksums) Whole() (crc uint64) {
	for i, part := range c.Parts {
		crc = JoinCRC(crc, part, min(c.Size-int64(i)*PartSize, PartSize))
	}
	return crc
}

// JoinCRC returns the checksum of some bytes followed by n more. A CRC is
// linear: appending n bytes multiplies the CRC so far by x^(8n).
func JoinCRC(crc, next uint64, n int64) uint64 {
	for bits, power := 8*n, uint64(1)<<62; bits > 0; bits, power = bits>>1, multiply(power, power) {
		if bits&1 == 1 {
			crc = multiply(crc, power)
		}
	}
	return crc ^ next
}

// multiply works on polynomials modulo the CRC's, with x^0 in the top bit.
func multiply(a, b uint64) (product uint64) {
	for ; a != 0; a <<= 1 {
		product ^= b * (a >> 63)
		b = b>>1 ^ crc64nvme.NVME*(b&1)
	}
	return product
}
