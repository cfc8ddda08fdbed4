package board

// Address is where a token is shown. Its Scope narrows the token's.
type Address struct {
	Scope
	Kind AddressKind
}

// AddressKind matters only to tokens from OAuth, which are bound to an MCP address.
type AddressKind int

// The kinds of address.
const (
	MCPAddress AddressKind = iota
	// FileAddress is one that the tools of every MCP address point to, for a file.
	FileAddress
	APIAddress
)

func (at Address) isWithin(resource string) bool {
	return at.Kind == FileAddress || at.Kind == MCPAddress && (resource == "" || resource == resourceOf(at.Scope))
}
