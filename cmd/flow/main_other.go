//go:build !windows

package main

import (
	"errors"
	"syscall"
)

// readerLeft reports whether a write failed because nobody reads any more, as after `| head`.
func readerLeft(err error) bool { return errors.Is(err, syscall.EPIPE) }

// planPath gives a path that was typed as the engine spells it.
func planPath(typed string) string { return typed }
