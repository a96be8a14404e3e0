//go:build !linux

package durable

import "os"

func setDirect(*os.File, bool) {}
