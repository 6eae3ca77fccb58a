package disk

import "golang.org/x/sys/unix"

// Exchange implements FS.
func (d OS) Exchange(a, b string) error { return d.rename("exchange", a, b, unix.RENAME_SWAP) }

// RenameNew implements FS.
func (d OS) RenameNew(from, to string) error { return d.rename("rename", from, to, unix.RENAME_EXCL) }

func (d OS) rename(op, from, to string, flag uint32) error {
	from, to = d.path(from), d.path(to)
	return linkError(op, from, to, unsupported(unix.RenamexNp(from, to, flag)))
}
