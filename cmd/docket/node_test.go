package main

import (
	"os"
	"os/exec"
	"testing"
)

// nodeModules is where `npm ci` puts the official MCP and A2A packages.
const nodeModules = "../../node_modules"

// needNode finds Node 22 or later, with the project's packages installed.
func needNode(t *testing.T) (nodePath string) {
	t.Helper()
	nodePath = need(t, "node")
	if exec.CommandContext(t.Context(), nodePath, "-e", `process.exit(parseInt(process.versions.node) < 22 ? 1 : 0)`).Run() != nil {
		missing(t, "the node on the PATH is older than Node 22")
	}
	if _, err := os.Stat(nodeModules + "/@modelcontextprotocol"); err != nil {
		missing(t, "node_modules is missing: run `npm ci` in the project's folder")
	}
	return nodePath
}
