package main

import (
	"os"

	"docket/cmd/docket/internal/client"
)

// remote is the flag of every command that is a client of a running server.
type remote struct {
	URL string `name:"url" required:"" placeholder:"URL" help:"The server, like http://127.0.0.1:7070, or one of its MCP addresses."`
}

// Help says where the token goes. It is not a flag, since other users of the machine can read a command's arguments.
func (remote) Help() string { return "The assistant's token goes in DOCKET_TOKEN." }

func (r remote) client() (*client.Client, error) { return client.New(r.URL, os.Getenv("DOCKET_TOKEN")) }
