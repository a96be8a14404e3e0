package durable

import (
	"os"
	"testing"
)

func TestScratchLeavesNothing(t *testing.T) {
	dir := t.TempDir()
	file, err := Scratch(dir, "part-")
	if err != nil {
		t.Fatal(err)
	}
	if _, err := file.WriteString("some bytes"); err != nil {
		t.Fatal(err)
	}
	_ = file.Close()
	if left, err := os.ReadDir(dir); err != nil || len(left) > 0 {
		t.Errorf("left %v, %v", left, err)
	}
}
