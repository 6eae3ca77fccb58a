package descent

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"unsafe"

	"golang.org/x/sys/windows"
)

// JobName is the name of the job object that holds a marked command, and that its descendants cannot leave.
// It is nil for no mark.
func (m Mark) JobName() *uint16 {
	if m == 0 {
		return nil
	}
	name, _ := windows.UTF16PtrFromString("flow-" + m.String()) // it has no NUL
	return name
}

// ownMark tries the commands that are under way. Those of an inner run have the lower marks, and come first.
func ownMark() Mark {
	files, _ := os.ReadDir(folder())
	for _, file := range files {
		if n, err := strconv.ParseUint(file.Name(), 10, 64); err == nil && Mark(n).holdsThisProcess() {
			return Mark(n)
		}
	}
	return 0
}

func (m Mark) holdsThisProcess() bool {
	const jobObjectQuery = 4
	kernel := windows.NewLazySystemDLL("kernel32.dll")
	job, _, _ := kernel.NewProc("OpenJobObjectW").Call(jobObjectQuery, 0, uintptr(unsafe.Pointer(m.JobName())))
	if job == 0 {
		return false
	}
	defer func() { _ = windows.CloseHandle(windows.Handle(job)) }()
	var inside int32
	_, _, _ = kernel.NewProc("IsProcessInJob").Call(uintptr(windows.CurrentProcess()), job, uintptr(unsafe.Pointer(&inside)))
	return inside != 0
}

func newMark() (Mark, error) {
	above := ownMark()
	if above == 0 {
		above = 1 << 52
	}
	return above - 1 - Mark(rand.Uint64N(1<<44)), nil
}

// folder depends on no variable, since those may be gone.
func folder() string {
	data, _ := windows.KnownFolderPath(windows.FOLDERID_LocalAppData, 0)
	return filepath.Join(data, "flow", "callers")
}

func makeFolder() error { return os.MkdirAll(folder(), 0o700) }
