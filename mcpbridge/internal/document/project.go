package document

import (
	"fmt"

	"docket/board"
	"docket/board/wire/record"
)

// Project writes a board: its instructions, and each column's first cards.
func Project(site string, l board.Lanes) string {
	p := page{room: record.MaxReply}
	p.add("# %s: %s\n\n%s/p/%s\n", l.Project.Key, l.Project.Name, site, l.Project.Key)
	p.quoted("## Instructions for assistants", l.Project.Instructions)
	for i, column := range l.Project.Columns {
		cards := l.Cards[i].Items
		list(&p, fmt.Sprintf("%s (%d)", column.Name, column.Count), cards, cardLine)
		if len(cards) == 0 {
			p.add("\n## %s (0)\n", column.Name)
		} else if more := column.Count - len(cards); more > 0 {
			p.add("- and %d more, which list_tasks reads\n", more)
		}
	}
	return p.text()
}

func cardLine(c board.Card) string {
	line := c.Key + " " + c.Title
	if c.Claim != nil {
		line += " (held by " + c.Claim.Holder.Name + ")"
	}
	if c.Blocked {
		line += " (blocked)"
	}
	if c.Asking != nil {
		line += " (waits for an answer to its " + string(c.Asking.Kind) + ")"
	}
	return line
}
