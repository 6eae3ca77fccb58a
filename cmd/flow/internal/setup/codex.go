package setup

import (
	"errors"
	"fmt"
	"reflect"
	"strings"

	"github.com/pelletier/go-toml/v2"
)

// codexServer is the server's table in Codex's config.toml.
type codexServer struct{}

const (
	// formerCodexTable is what release 0.1.0 wrote.
	formerCodexTable = "[mcp_servers.flow]\ncommand = \"flow\"\nargs = [\"mcp\", \"--as\", \"codex\"]\n"
	// Codex gives a server five minutes a call and a few variables, and takes no pattern for their names.
	codexTable = formerCodexTable + `tool_timeout_sec = 7200
# The checks that flow runs for Codex get only these variables. Add any that yours need.
env_vars = [
  "HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY", "http_proxy", "https_proxy", "no_proxy", "SSL_CERT_FILE", "NODE_EXTRA_CA_CERTS",
  "XDG_CACHE_HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_RUNTIME_DIR", "SSH_AUTH_SOCK", "DOCKER_HOST", "DISPLAY",
  "JAVA_HOME", "ANDROID_HOME", "GRADLE_USER_HOME", "DOTNET_ROOT", "GOROOT", "GOPATH", "GOCACHE", "GOMODCACHE", "GOPROXY", "GOPRIVATE", "GOFLAGS",
  "CARGO_HOME", "RUSTUP_HOME", "VIRTUAL_ENV", "CONDA_PREFIX", "PYTHONPATH", "NODE_OPTIONS", "GEM_HOME", "GEM_PATH",
  "CC", "CXX", "PKG_CONFIG_PATH", "LD_LIBRARY_PATH", "FLOW_PLAN", "FLOW_AGENT", "FLOW_ROLE",
]
`
)

// readCodex returns flow's table, if there is one, and all the other settings.
func readCodex(text string) (table any, others map[string]any, err error) {
	others = map[string]any{}
	err = toml.Unmarshal([]byte(strings.TrimPrefix(text, bom)), &others)
	if located, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, column := located.Position()
		err = fmt.Errorf("line %d, column %d: %s", line, column, strings.TrimPrefix(located.Error(), "toml: "))
	}
	if servers, ok := others["mcp_servers"].(map[string]any); ok {
		table = servers["flow"]
		if delete(servers, "flow"); len(servers) == 0 {
			delete(others, "mcp_servers")
		}
	}
	return table, others, err
}

func (codexServer) add(data []byte) ([]byte, error) {
	text, newline := string(data), newlineOf(string(data))
	table, _, err := readCodex(text)
	former, _, _ := readCodex(formerCodexTable)
	switch ours, _, _ := readCodex(codexTable); {
	case err != nil:
		return nil, err
	case reflect.DeepEqual(table, former):
		lines := strings.NewReplacer("\n", newline)
		return []byte(strings.Replace(text, lines.Replace(formerCodexTable), lines.Replace(codexTable), 1)), nil
	case reflect.DeepEqual(table, ours):
		return data, nil
	case table != nil:
		return data, fmt.Errorf("its own [mcp_servers.flow] %w", errKept)
	case text == "" || text == bom:
	case strings.HasSuffix(text, "\n"):
		text += newline
	default:
		text += newline + newline
	}
	text += strings.ReplaceAll(codexTable, "\n", newline)
	if _, _, err := readCodex(text); err != nil {
		return nil, errors.New("mcp_servers is written so that TOML allows no table [mcp_servers.flow] after it; give each server such a table")
	}
	return []byte(text), nil
}

func (codexServer) remove(data []byte) ([]byte, error) {
	table, others, err := readCodex(string(data))
	if err != nil || table == nil {
		return data, err
	}
	lines := strings.NewReplacer("\n", newlineOf(string(data)))
	before, after, found := strings.Cut(string(data), lines.Replace(codexTable))
	if !found {
		before, after, _ = strings.Cut(string(data), lines.Replace(formerCodexTable))
	}
	rest := withoutBlankLine(before) + after
	// Keys that the user added to the table would otherwise fall into the one before it.
	if left, same, err := readCodex(rest); err != nil || left != nil || !reflect.DeepEqual(same, others) {
		return data, fmt.Errorf("its [mcp_servers.flow] %w", errKept)
	}
	if rest == "" {
		return nil, nil
	}
	return []byte(rest), nil
}
