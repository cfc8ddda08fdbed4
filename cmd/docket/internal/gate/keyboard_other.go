//go:build !unix

package gate

import "os"

// isFromKeyboard reports whether s is Ctrl-C, which a console sends to all of its processes, and so to the command too.
func isFromKeyboard(s os.Signal) bool { return s == os.Interrupt }
