//go:build !linux

package durable

import (
	"errors"
	"os"
)

func flushesWhole(*os.File) bool { return false }

func flushWhole(*os.File) error { return errors.ErrUnsupported }
