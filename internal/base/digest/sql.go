package digest

import (
	"database/sql/driver"
	"fmt"
)

// Value stores a digest in a database as its 32 bytes.
func (d Digest) Value() (driver.Value, error) { return d[:], nil }

// Scan reads what Value stored.
func (d *Digest) Scan(value any) error {
	raw, ok := value.([]byte)
	if !ok || len(raw) != len(d) {
		return fmt.Errorf("%v is not a digest", value)
	}
	*d = Digest(raw)
	return nil
}
