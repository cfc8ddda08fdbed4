//go:build !unix

package gate

import "os"

// witness tells which signals have reached the command as well as the gate.
type witness struct{}

func startWitness() *witness { return &witness{} }

func (*witness) stop() {}

// reached reports whether s is Ctrl-C, which a console sends to all of its processes.
func (*witness) reached(_ *os.Process, s os.Signal) bool { return s == os.Interrupt }
