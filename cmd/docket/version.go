package main

import (
	"cmp"
	"fmt"
	"runtime/debug"
)

// givenVersion names a build that Go cannot, such as one of a source tree without .git:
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

// versionOf prefers what Go read from the clone: a tag or a commit, with "+dirty" after it if files differed.
// A given version is only somebody's word, and may be left over from an earlier build.
func versionOf(info *debug.BuildInfo, given string) string {
	const unknown = "(devel)"
	if info != nil && info.Main.Version != "" && info.Main.Version != unknown {
		return info.Main.Version
	}
	return cmp.Or(given, unknown)
}
