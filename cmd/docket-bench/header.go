package main

import (
	"context"
	"debug/buildinfo"
	"fmt"
	"os"
	"regexp"
	"runtime"
)

func (b *bench) printHeader(ctx context.Context) error {
	version, err := b.Docket.output(ctx, "version")
	if err != nil {
		return err
	}
	// With --docket, the Go that built the server need not be the one that built this.
	if build, err := buildinfo.ReadFile(string(b.Docket)); err == nil {
		version += ", built with " + build.GoVersion
	}
	_, err = fmt.Fprintf(b.out, "%s\n%s, %d cores shared with the clients, %s/%s\n", version, cpuName(), runtime.NumCPU(), runtime.GOOS, runtime.GOARCH)
	return err
}

// cpuName reads the file itself, since procfs.CPUInfo builds only on Linux.
func cpuName() string {
	info, _ := os.ReadFile("/proc/cpuinfo") // without one, nothing matches
	if m := regexp.MustCompile(`(?m)^model name\s*: (.+)$`).FindSubmatch(info); m != nil {
		return string(m[1])
	}
	return "Unknown CPU"
}
