package revision

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"
)

// Digest is the SHA-256 of a file's bytes.
type Digest [32]byte

// Sum returns the digest of data.
func Sum(data []byte) Digest { return sha256.Sum256(data) }

// String returns the digest in hex.
func (d Digest) String() string { return hex.EncodeToString(d[:]) }

func (d Digest) short() string { return hex.EncodeToString(d[:idDigits/2]) }

// File is one file of a revision.
type File struct {
	Path   string
	Digest Digest
}

// Manifest lists the files of a revision, sorted bytewise by Path.
type Manifest []File

const idDigits = 16

// ID returns the revision: 16 hex digits of a digest of the paths and digests.
func (m Manifest) ID() string {
	h := sha256.New()
	buf := make([]byte, 0, 8<<10)
	for _, f := range m {
		buf = binary.AppendUvarint(buf, uint64(len(f.Path)))
		buf = append(append(buf, f.Path...), f.Digest[:]...)
		if len(buf) >= 4<<10 {
			h.Write(buf)
			buf = buf[:0]
		}
	}
	h.Write(buf)
	return Digest(h.Sum(nil)).short()
}

func (m Manifest) find(path string) (int, bool) {
	return slices.BinarySearchFunc(m, path, func(f File, path string) int { return strings.Compare(f.Path, path) })
}

func (m Manifest) checkOrder() error {
	for i := 1; i < len(m); i++ {
		if m[i-1].Path >= m[i].Path {
			return fmt.Errorf("the manifest has %q after %q: sort it by path and list each file once", m[i].Path, m[i-1].Path)
		}
	}
	return nil
}
