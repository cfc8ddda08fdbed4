package main

import "docket/cmd/docket/internal/worker"

// superviseCommand is what docket work starts for each run.
type superviseCommand struct {
	Folder  string   `arg:""`
	Command []string `arg:"" passthrough:"partial"`
}

func (c superviseCommand) Run() error { return worker.Supervise(c.Folder, withoutDashes(c.Command)) }
