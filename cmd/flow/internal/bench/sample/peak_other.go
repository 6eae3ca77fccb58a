//go:build !unix

package sample

import "os"

// Peak returns 0, since this system does not say how much memory a finished process had.
func Peak(*os.ProcessState) int64 { return 0 }

// ForgetPeak does nothing here.
func ForgetPeak() {}
