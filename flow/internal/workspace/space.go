package workspace

import (
	"slices"
	"strings"
)

// FullDisk returns one of the folders whose disk is full, or "". A tool that runs out of space often frees
// some as it fails, so if its output says that it ran out, a disk that is nearly full counts too.
func FullDisk(output string, dirs ...string) string {
	least := uint64(1 << 20)
	if saysDiskFull(output) {
		least = 1 << 30
	}
	for _, dir := range dirs {
		if free, known := freeSpace(dir); known && free < least {
			return dir
		}
	}
	return ""
}

func saysDiskFull(text string) bool {
	text = strings.ToLower(text)
	return slices.ContainsFunc([]string{"no space left on device", "enospc", "disk quota exceeded", "not enough space on the disk", "out of diskspace"},
		func(words string) bool { return strings.Contains(text, words) })
}
