package shell

import (
	"cmp"
	"errors"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"syscall"
	"time"
	"unsafe"

	"golang.org/x/sys/windows"
)

func process(c Command) *exec.Cmd {
	cmd := exec.Command(cmp.Or(os.Getenv("ComSpec"), "cmd.exe"))
	// cmd.exe does not follow the quoting that exec would apply. With /s it
	// removes the outer quotes and takes the rest as typed.
	cmd.SysProcAttr = &syscall.SysProcAttr{
		CmdLine: `cmd.exe /d /s /c "` + strings.TrimSpace(c.Line) + `"`,
		// It must be in its job before it can start anything.
		CreationFlags: windows.CREATE_NEW_PROCESS_GROUP | windows.CREATE_SUSPENDED,
	}
	return cmd
}

// A group is a shell and all that it starts.
type group struct {
	job   windows.Handle
	shell *os.Process
}

func startGroup(cmd *exec.Cmd, c Command) (*group, error) {
	job, err := windows.CreateJobObject(nil, c.Mark.JobName())
	if err != nil {
		return nil, err
	}
	// The system closes the handle when flow dies, however that happens.
	var limits windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
	limits.BasicLimitInformation.LimitFlags = windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
	var pinner runtime.Pinner // the call takes the address as a number, so it must not move
	pinner.Pin(&limits)
	defer pinner.Unpin()
	_, err = windows.SetInformationJobObject(job, windows.JobObjectExtendedLimitInformation, uintptr(unsafe.Pointer(&limits)), uint32(unsafe.Sizeof(limits)))
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		_ = windows.CloseHandle(job)
		return nil, err
	}
	g, resumed := &group{job, cmd.Process}, false
	_ = cmd.Process.WithHandle(func(process uintptr) {
		// A sandbox may forbid this; stop then ends the shell alone.
		_ = windows.AssignProcessToJobObject(job, windows.Handle(process))
		// ResumeThread would need a handle that exec has closed.
		status, _, _ := windows.NewLazySystemDLL("ntdll.dll").NewProc("NtResumeProcess").Call(process)
		resumed = status == 0
	})
	if !resumed {
		g.stop(false)
		_ = cmd.Wait()
		return nil, errors.New("the shell could not be resumed")
	}
	return g, nil
}

// stop always ends daemons too, since they cannot leave the job.
func (g *group) stop(bool) {
	_ = windows.TerminateJobObject(g.job, 1)
	_ = windows.CloseHandle(g.job)
	_ = g.shell.Kill()
}

// interrupt ends a Read that waits on pipe. Pipes have no deadlines here, so it
// leaves time to read what the job wrote, and closes it.
func interrupt(pipe *os.File) {
	time.AfterFunc(2*time.Second, func() { pipe.Close() })
}

func drain(*os.File, []byte, func([]byte)) {}

func exitCode(state *os.ProcessState) int { return state.ExitCode() }

func notFound(r Result) bool {
	return r.Exit == 9009 || r.Exit == 1 && strings.Contains(r.Tail, "is not recognized as an internal or external command")
}
