// Package input declares the arguments that the MCP tools and the JSON API both take. Package args reads a call into one of these
// structs, by its tags, and a method of the struct converts it to what package board takes.
package input

import "time"

// Seconds turns an argument into a duration.
func Seconds(n int) time.Duration { return time.Duration(n) * time.Second }
