//go:build !linux

package git

const seesCommands = false

func (r *Repo) userCommands([]string) []int { return nil }
