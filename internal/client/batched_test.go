package client

import (
	"bytes"
	"testing"
	"testing/synctest"
	"time"
)

func TestATrickleOfSmallBlocksStillLeaves(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var wire bytes.Buffer
		w := newBatchedWriter(&wire)
		_, _ = w.Write([]byte("one "))
		if wire.Len() > 0 {
			t.Errorf("%q left by itself", &wire)
		}
		time.Sleep(longestBatch)
		_, _ = w.Write([]byte("two"))
		if wire.String() != "one two" {
			t.Errorf("after a pause, %q had left", &wire)
		}
	})
}
