//go:build unix

package relay

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"syscall"
	"testing"
)

func serve(t *testing.T) (dir string, stop func()) {
	dir = Folder(t.TempDir(), "/plan")
	stop, err := Serve(t.Context(), dir, func(_ context.Context, request []byte) []byte { return append([]byte("re: "), request...) })
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(stop)
	return dir, stop
}

func TestEachSenderGetsItsOwnReply(t *testing.T) {
	dir, stop := serve(t)
	var senders sync.WaitGroup
	for i := range 20 {
		senders.Go(func() {
			if reply, err := Send(t.Context(), dir, fmt.Append(nil, i)); string(reply) != fmt.Sprint("re: ", i) {
				t.Errorf("sender %d got %q, %v", i, reply, err)
			}
		})
	}
	senders.Wait()
	stop()
	if _, err := Send(t.Context(), dir, nil); err == nil {
		t.Error("a request succeeded after the end")
	}
}

func TestLinksAndPipesInTheFolderLeadNowhere(t *testing.T) {
	dir, _ := serve(t)
	outside := filepath.Join(t.TempDir(), "file")
	for _, err := range []error{
		os.WriteFile(outside, []byte("mine"), 0o600),
		syscall.Mkfifo(filepath.Join(dir, "0pipe.request"), 0o600),
		os.Symlink(outside, filepath.Join(dir, "0read.request")),
		os.Symlink(outside, filepath.Join(dir, "0write.reply")),
		os.WriteFile(filepath.Join(dir, "0write.request"), nil, 0o600),
	} {
		if err != nil {
			t.Fatal(err)
		}
	}
	// Requests are taken by name, so this one comes last.
	if _, err := Send(t.Context(), dir, nil); err != nil {
		t.Fatal(err)
	}
	if data, _ := os.ReadFile(outside); string(data) != "mine" {
		t.Errorf("the file outside holds %q", data)
	}
	if _, err := os.Lstat(filepath.Join(dir, "0read.reply")); err == nil {
		t.Error("a link was read as a request")
	}
}

func TestAFolderIsForOnePlan(t *testing.T) {
	if dir := Folder("/relays", "/plan"); !Leads(dir, "/plan") || Leads(dir, "/other") || Leads("", "/plan") {
		t.Errorf("%s should lead to /plan alone", dir)
	}
}
