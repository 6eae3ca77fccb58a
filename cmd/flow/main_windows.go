// Unless a junction counts as a link, no path that leads through one can be resolved.
//
//go:debug winsymlink=0

package main

import (
	"errors"
	"path/filepath"
	"strings"

	"golang.org/x/sys/windows"
)

func readerLeft(err error) bool {
	return errors.Is(err, windows.ERROR_NO_DATA) || errors.Is(err, windows.ERROR_BROKEN_PIPE)
}

// planPath takes a path as the Tab key completes it.
func planPath(typed string) string { return filepath.ToSlash(strings.TrimPrefix(typed, `.\`)) }
