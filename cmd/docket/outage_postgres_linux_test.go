package main

import (
	"errors"
	"syscall"
	"testing"

	"docket/cmd/internal/cluster"
)

func TestWhilePostgreSQLRestartsCallsAreUnavailableNothingIsLostAndServiceResumes(t *testing.T) {
	// The server acknowledges commits long before it writes them. An immediate stop then loses some, unless Docket overrides that.
	c, err := cluster.New(t.Context(), "synchronous_commit=off", "wal_writer_delay=10s")
	if errors.Is(err, cluster.ErrUnavailable) {
		missing(t, err.Error())
	}
	must(0, err)
	t.Cleanup(c.Remove)
	stoppedBy := func(signal syscall.Signal) outage {
		return func() func() {
			c.Stop(signal)
			return func() { must(0, c.Start(t.Context())) }
		}
	}
	rideOut(newFleet(newHome(t).on(cluster.URL(c.Host, "postgres")), 2), stoppedBy(cluster.FastStop), stoppedBy(cluster.ImmediateStop))
}
