// Package relay carries requests from a command in a sandbox to the run outside it, as files in a folder that both can write.
// A socket would not do: Codex's sandbox forbids connecting, and not every container can share one.
package relay

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/flow/flow/flow/internal/words"
)

// Variable names the folder in a command's environment.
const Variable = "FLOW_RELAY"

const (
	requestSuffix, replySuffix = ".request", ".reply"
	maxMessage                 = 256 << 20
	pause                      = 20 * time.Millisecond
	// patience is how long a request may lie untaken before the run is taken for dead.
	patience = 2 * time.Minute
)

// Folder returns a new name for a folder in parent, for requests about the plan at planDir.
func Folder(parent, planDir string) string {
	return filepath.Join(parent, prefixFor(planDir)+words.RandomID(8))
}

// Leads reports whether dir, which may be "", is for the plan at planDir. A command may work on other plans too.
func Leads(dir, planDir string) bool {
	return dir != "" && strings.HasPrefix(filepath.Base(dir), prefixFor(planDir))
}

func prefixFor(planDir string) string { return "relay-" + words.ShortSum(planDir) + "-" }

// Send leaves a request in dir, and waits for the reply.
func Send(ctx context.Context, dir string, request []byte) ([]byte, error) {
	folder, err := os.OpenRoot(dir)
	if err != nil {
		return nil, fmt.Errorf("cannot reach the run: %w", err)
	}
	defer folder.Close()
	id, sent := rand.Text(), time.Now()
	if err := put(folder, id+requestSuffix, request); err != nil {
		return nil, fmt.Errorf("cannot reach the run: %w", err)
	}
	defer func() { _ = folder.Remove(id + requestSuffix) }()
	for sleep(ctx, pause/4) {
		if reply, err := take(folder, id+replySuffix); !errors.Is(err, fs.ErrNotExist) {
			return reply, err
		}
		_, untaken := folder.Lstat(id + requestSuffix)
		if _, err := os.Stat(dir); err != nil || untaken == nil && time.Since(sent) > patience {
			return nil, errors.New("the run that started this command no longer answers")
		}
	}
	return nil, ctx.Err()
}

// Serve makes the folder dir, and answers the requests there one at a time until stop is called, which removes it.
func Serve(ctx context.Context, dir string, answer func(context.Context, []byte) []byte) (stop func(), err error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	// A Root follows no link out of the folder.
	folder, err := os.OpenRoot(dir)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithCancel(ctx)
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		for sleep(ctx, pause) {
			// What cannot be read or answered is the sender's doing, and only the sender waits for it.
			files, _ := fs.ReadDir(folder.FS(), ".")
			for _, file := range files {
				if id, ok := strings.CutSuffix(file.Name(), requestSuffix); ok && file.Type().IsRegular() && ctx.Err() == nil {
					if request, err := take(folder, file.Name()); err == nil {
						_ = put(folder, id+replySuffix, answer(ctx, request))
					}
				}
			}
		}
	}()
	return func() {
		cancel()
		<-ended
		_, _ = folder.Close(), os.RemoveAll(dir)
	}, nil
}

// put makes a file appear whole.
func put(folder *os.Root, name string, data []byte) error {
	draft := rand.Text()
	// The folder is private. In a container, the file's writer may be another user than its reader.
	f, err := folder.OpenFile(draft, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if err != nil {
		return err
	}
	_, err = f.Write(data)
	if err = errors.Join(err, f.Close()); err != nil {
		return err
	}
	return folder.Rename(draft, name)
}

// take reads a file and removes it. It does not wait on a pipe that was put in its place.
func take(folder *os.Root, name string) ([]byte, error) {
	f, err := folder.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, err
	}
	if info, err := f.Stat(); err != nil || !info.Mode().IsRegular() {
		return nil, errors.Join(fs.ErrInvalid, f.Close())
	}
	data, err := io.ReadAll(io.LimitReader(f, maxMessage))
	return data, errors.Join(err, f.Close(), folder.Remove(name))
}

func sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-time.After(d):
		return true
	case <-ctx.Done():
		return false
	}
}
