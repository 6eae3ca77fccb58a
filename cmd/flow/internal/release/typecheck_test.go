package main

import (
	"strings"
	"testing"
)

func TestATypeThatDiffersOnOneTargetIsFound(t *testing.T) {
	dir := t.TempDir()
	if err := (tree{
		"go.mod":    {data: []byte("module m\n\ngo 1.26\n")},
		"m.go":      {data: []byte("package m\n")},
		"m_test.go": {data: []byte("package m\n\nimport \"syscall\"\n\nfunc links(s syscall.Stat_t) uint64 { return s.Nlink }\n")},
	}).write(dir); err != nil {
		t.Fatal(err)
	}
	if err := typeCheck(dir, "linux/amd64"); err != nil {
		t.Error(err)
	}
	if err := typeCheck(dir, "linux/arm64"); err == nil || !strings.Contains(err.Error(), "m_test.go:5") {
		t.Errorf("got %v", err)
	}
}
