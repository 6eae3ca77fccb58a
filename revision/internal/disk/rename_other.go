//go:build unix && !linux && !darwin

package disk

import "errors"

// Exchange implements FS.
func (OS) Exchange(_, _ string) error { return errors.ErrUnsupported }

// RenameNew implements FS.
func (OS) RenameNew(_, _ string) error { return errors.ErrUnsupported }
