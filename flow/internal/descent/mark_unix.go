//go:build unix

package descent

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"syscall"

	"golang.org/x/sys/unix"
)

// A mark is the hard limit on resident memory, in KiB, set so high that it limits nothing. Unlike the chain of
// parents, a limit survives a double fork and an agent's own namespace of processes, and one system call reads it.
const leastMark, mostMark = 1 << 50, 1 << 52

func memoryLimit() uint64 {
	var limit unix.Rlimit
	_ = unix.Getrlimit(unix.RLIMIT_RSS, &limit) // zero is no mark
	return uint64(limit.Max) >> 10              //nolint:unconvert // it is signed on FreeBSD
}

func ownMark() Mark {
	if limit := memoryLimit(); leastMark <= limit && limit < mostMark {
		return Mark(limit)
	}
	return 0
}

// newMark is below this process's own limit, since only root can raise that.
func newMark() (Mark, error) {
	const spread = 1 << 44
	limit := min(memoryLimit(), mostMark)
	if limit < leastMark+spread {
		return 0, errors.New("`ulimit -m` is not unlimited")
	}
	return Mark(limit - 1 - rand.Uint64N(spread)), nil
}

// Script is what a shell must run first, to take the mark.
func (m Mark) Script() string {
	if m == 0 {
		return ""
	}
	return "ulimit -m " + m.String() + " 2>/dev/null; "
}

// folder depends on no variable, since those may be gone.
func folder() string { return fmt.Sprint("/tmp/flow-callers-", os.Getuid()) }

func makeFolder() error {
	if err := os.Mkdir(folder(), 0o700); !errors.Is(err, os.ErrExist) {
		return err
	}
	info, err := os.Lstat(folder())
	if err == nil && (!info.IsDir() || int(info.Sys().(*syscall.Stat_t).Uid) != os.Getuid()) {
		return fmt.Errorf("%s is not your own folder", folder())
	}
	return err
}
