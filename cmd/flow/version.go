package main

import (
	"regexp"
	"runtime/debug"
	"strings"
)

const release = "0.1.0"

// builtFrom is the commit of a release archive. The linker sets it.
var builtFrom string

func version() string {
	if builtFrom != "" {
		return release + "+" + builtFrom
	}
	if info, ok := debug.ReadBuildInfo(); ok {
		return versionOf(info)
	}
	return release
}

// versionOf gives the release, and the commit wherever go recorded one.
func versionOf(info *debug.BuildInfo) string {
	var commit, dirty string
	for _, setting := range info.Settings {
		switch {
		case setting.Key == "vcs.revision":
			commit = setting.Value[:min(len(setting.Value), 12)]
		case setting.Key == "vcs.modified" && setting.Value == "true":
			dirty = ".dirty"
		}
	}
	if commit != "" {
		return release + "+" + commit + dirty
	}
	// After `go install MODULE@VERSION` there is only the version: a tag, or a time and a commit.
	switch untagged := regexp.MustCompile(`\d{14}-([0-9a-f]{12})$`).FindStringSubmatch(info.Main.Version); {
	case untagged != nil:
		return release + "+" + untagged[1]
	case strings.HasPrefix(info.Main.Version, "v"):
		return info.Main.Version[1:]
	}
	return release
}
