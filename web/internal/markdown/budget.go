package markdown

// A page can list dozens of texts of 256 KiB, so those in lists share a budget. It is counted in bytes, and not in time, so that
// a page is the same on a busy server.
const (
	listBudget = 512 << 10
	// nodeCost is charged for each element of a text, since a short one can have thousands, which take long to parse and to draw.
	nodeCost = 48
	// shortText is the size up to which a text is shown whatever came before it.
	shortText = 500
)

// Admit reports whether a list on the page has room for a text of size bytes, and if so charges it.
// The first text always fits. One that does not needs a link to a page of its own.
func (p *Page) Admit(size int) bool {
	if size > shortText && p.listed > 0 && p.listed+size > listBudget {
		return false
	}
	p.listed += size
	return true
}

// Listed runs render, which draws a text that was admitted, and charges for its elements.
func (p *Page) Listed(render func() error) error {
	before := p.nodes
	err := render()
	p.listed += (p.nodes - before) * nodeCost
	return err
}
