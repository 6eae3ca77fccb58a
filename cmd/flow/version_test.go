package main

import (
	"runtime/debug"
	"testing"
)

func TestTheVersionSaysWhatWasBuilt(t *testing.T) {
	checkout := func(modified string) []debug.BuildSetting {
		return []debug.BuildSetting{{Key: "vcs.revision", Value: "0123456789abcdef"}, {Key: "vcs.modified", Value: modified}}
	}
	for _, c := range []struct {
		module   string
		settings []debug.BuildSetting
		want     string
	}{
		{"(devel)", nil, release},
		{"v0.1.0", checkout("false"), release + "+0123456789ab"},
		{"v0.0.0-20260102030405-0123456789ab+dirty", checkout("true"), release + "+0123456789ab.dirty"},
		{"v0.1.1-0.20260102030405-0123456789ab", nil, release + "+0123456789ab"},
		{"v9.8.7-rc.1", nil, "9.8.7-rc.1"},
	} {
		if got := versionOf(&debug.BuildInfo{Main: debug.Module{Version: c.module}, Settings: c.settings}); got != c.want {
			t.Errorf("%s %v gives %s, want %s", c.module, c.settings, got, c.want)
		}
	}
}
