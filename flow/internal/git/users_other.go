//go:build !linux

package git

const seesCommands = false

func (r *Repo) userCommands() []int { return nil }
