package main

import (
	"runtime/debug"
	"testing"
)

func TestTheVersionIsWhatGoStampedOrElseWhatWasGiven(t *testing.T) {
	stamped := func(version string) *debug.BuildInfo { return &debug.BuildInfo{Main: debug.Module{Version: version}} }
	for name, c := range map[string]struct {
		info        *debug.BuildInfo
		given, want string
	}{
		"a tag":                          {stamped("v1.2.0"), "", "v1.2.0"},
		"a changed tree, called a tag":   {stamped("v1.2.0+dirty"), "v1.2.0", "v1.2.0+dirty"},
		"no clone":                       {stamped("(devel)"), "", "(devel)"},
		"no clone, and a given version":  {stamped("(devel)"), "v1.2.0", "v1.2.0"},
		"files named on Go's command":    {stamped(""), "", "(devel)"},
		"a build without Go's own tools": {nil, "", "(devel)"},
	} {
		if got := versionOf(c.info, c.given); got != c.want {
			t.Errorf("%s: the version is %q, want %q", name, got, c.want)
		}
	}
}

func TestAnMCPClientIsToldTheVersionThatTheCommandPrints(t *testing.T) {
	h := newTeam(t)
	told := connect(t, h.serve().url+"/mcp", h.token("Scout")).InitializeResult().ServerInfo.Version
	if printed := h.run("version"); told == "" || printed != "docket "+told+"\n" {
		t.Errorf("the client is told %q, and the command prints %q", told, printed)
	}
}
