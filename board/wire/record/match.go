package record

import (
	"strings"

	"docket/board"
)

// Match is the line by which a search found a task, with ** around each matching word.
type Match struct {
	In   board.Passage `json:"in"`
	Line string        `json:"line"`
}

// match leaves out a match in the title, which a row has already.
func (m *Maker) match(found *board.Match) *Match {
	if found == nil || found.In == board.InTitle {
		return nil
	}
	var line strings.Builder
	for _, p := range found.Line {
		if p.Matches {
			line.WriteString("**" + p.Text + "**")
		} else {
			line.WriteString(p.Text)
		}
	}
	return &Match{found.In, m.text(line.String(), otherTasks)}
}
