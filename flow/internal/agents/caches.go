package agents

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// buildCaches returns the folders that common build tools write outside a project, as far as they exist.
// The user's cache folder is not named whole, since flow's workspaces are in it.
func buildCaches() (folders []string) {
	under := func(parent, names string) {
		for name := range strings.FieldsSeq(names) {
			folders = append(folders, filepath.Join(parent, name))
		}
	}
	if home, err := os.UserHomeDir(); err == nil {
		under(home, "go/pkg .npm .bun/install/cache .local/share/pnpm/store Library/pnpm/store .yarn/berry/cache .cargo/registry .cargo/git"+
			" .gradle .m2/repository .ivy2 .nuget/packages .pub-cache .cache/uv")
	}
	if cache, err := os.UserCacheDir(); err == nil {
		under(cache, "go-build golangci-lint pip uv pypoetry yarn pnpm npm-cache node deno composer ccache sccache zig bazel coursier")
	}
	for name := range strings.FieldsSeq("GOCACHE GOMODCACHE CARGO_TARGET_DIR GRADLE_USER_HOME npm_config_cache PIP_CACHE_DIR UV_CACHE_DIR CCACHE_DIR") {
		folders = append(folders, os.Getenv(name))
	}
	slices.Sort(folders)
	return slices.DeleteFunc(slices.Compact(folders), func(folder string) bool {
		info, err := os.Stat(folder)
		return err != nil || !info.IsDir() || !filepath.IsAbs(folder)
	})
}
