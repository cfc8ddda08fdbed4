package runview

import "strings"

const (
	callPrefix   = "▸ "
	detailPrefix = "  "
)

type blockKind int

const (
	plainLines blockKind = iota
	toolCall
	// leadingDetails are indented lines at the start of an excerpt, which may belong to a tool call at the end of the one before.
	leadingDetails
)

// block is a tool call with its details, or a stretch of other lines.
type block struct {
	kind blockKind
	call string
	text string
}

// blocksOf splits a log's text into blocks.
func blocksOf(text string) (blocks []block) {
	current, start, end := block{kind: leadingDetails}, 0, 0
	begin := func(next block, at int) {
		current.text = text[start:end]
		if current.kind == toolCall || current.text != "" {
			blocks = append(blocks, current)
		}
		current, start = next, at
	}
	for line := range strings.Lines(text) {
		if call, ok := strings.CutPrefix(line, callPrefix); ok && strings.TrimSpace(call) != "" {
			begin(block{kind: toolCall, call: strings.TrimSpace(call)}, end+len(line))
		} else if current.kind != plainLines && !strings.HasPrefix(line, detailPrefix) {
			begin(block{kind: plainLines}, end)
		}
		end += len(line)
	}
	begin(block{}, end)
	return blocks
}
