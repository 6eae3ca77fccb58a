package setup

import (
	"bytes"
	"encoding/json"
	"errors"
	"slices"
)

// recordFile is committed with the rest, so that any clone can undo the set-up.
const recordFile = ".flow-setup.json"

// A record holds what undoing needs and the files themselves cannot tell. Its paths are only ever looked up.
type record struct {
	Format int      `json:"format"`
	Agents []string `json:"agents"`
	// Prompts are the agents that have the hook for prompts.
	Prompts []string    `json:"prompts,omitempty"`
	Policy  addedPolicy `json:"policy,omitzero"`
	// Written has the digests of the files that are flow's alone.
	Written map[string]string       `json:"written,omitempty"`
	Restore map[string]*restoration `json:"restore,omitempty"`
	// Found has, for each file, what it held of flow's part before the set-up.
	Found map[string][]string `json:"found,omitempty"`
}

type addedPolicy struct {
	// Reviewer is the agent of the role, if flow added that. By says that it added review.by.
	Reviewer string `json:"reviewer,omitempty"`
	By       bool   `json:"by,omitempty"`
	// Rules says that the file is flow's, where there is no reviewer to show that.
	Rules bool `json:"rules,omitempty"`
}

func parseRecord(data []byte) (*record, error) {
	r := &record{Format: 1}
	if data != nil {
		if err := json.Unmarshal(bytes.TrimPrefix(data, []byte(bom)), r); err != nil {
			return nil, err
		}
	}
	if r.Format != 1 {
		return nil, errors.New("another version of flow wrote it")
	}
	if r.Written == nil {
		r.Written = map[string]string{}
	}
	if r.Found == nil {
		r.Found = map[string][]string{}
	}
	if r.Restore == nil {
		r.Restore = map[string]*restoration{}
	}
	r.Agents = slices.DeleteFunc(r.Agents, func(agent string) bool { return !slices.Contains(Agents(), agent) })
	return r, nil
}

// bytes returns old if that says the same, whatever git or a formatter has done to it.
func (r *record) bytes(old []byte) []byte {
	if len(r.Agents) == 0 {
		return nil
	}
	data, _ := json.MarshalIndent(r, "", "  ") // it holds only strings, numbers and bytes
	if was, err := parseRecord(old); err == nil && old != nil {
		if same, _ := json.MarshalIndent(was, "", "  "); bytes.Equal(same, data) {
			return old
		}
	}
	return append(data, '\n')
}

// with returns a sorted set that has the name, or does not.
func with(names []string, name string, present bool) []string {
	if names = slices.DeleteFunc(names, func(other string) bool { return other == name }); present {
		names = append(names, name)
	}
	slices.Sort(names)
	return names
}
