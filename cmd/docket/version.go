package main

import (
	"cmp"
	"fmt"
	"runtime/debug"
)

// givenVersion is the version for a build in which Go records none, such as one from a source tree without .git:
//
//	go build -ldflags "-X main.givenVersion=v1.2.0" ./cmd/docket
var givenVersion string

type versionCommand struct{}

func (versionCommand) Run() error {
	_, err := fmt.Println("docket", version())
	return err
}

func version() string {
	info, _ := debug.ReadBuildInfo()
	return versionOf(info, givenVersion)
}

// versionOf prefers the version that Go recorded from git: a tag or a commit, with "+dirty" after it if files differed. The given
// version comes second, since it may be left over from an earlier build.
func versionOf(info *debug.BuildInfo, given string) string {
	const unknown = "(devel)"
	if info != nil && info.Main.Version != "" && info.Main.Version != unknown {
		return info.Main.Version
	}
	return cmp.Or(given, unknown)
}
