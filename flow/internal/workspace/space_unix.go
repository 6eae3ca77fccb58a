//go:build unix

package workspace

import "golang.org/x/sys/unix"

func freeSpace(dir string) (bytes uint64, known bool) {
	var s unix.Statfs_t
	if unix.Statfs(dir, &s) != nil || s.Blocks == 0 {
		return 0, false
	} else if s.Files > 0 && s.Ffree == 0 {
		return 0, true
	}
	return s.Bavail * uint64(s.Bsize), true
}
