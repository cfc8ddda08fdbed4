package trello

import (
	"fmt"
	"regexp"
	"strings"

	"docket/board/transfer/internal/jsonfile"
)

const rule = `[-_=*~#—–─━]{3,}`

// People drew these in a card's name before Trello had separators: "-----" and "=== Later ===".
var (
	ruleName    = regexp.MustCompile(`^\s*` + rule + `\s*$`)
	headingName = regexp.MustCompile(`^\s*` + rule + `.+` + rule + `\s*$`)
)

// leavesOut reports whether a card is a template or an empty separator, which are not work. It warns of those, and of other
// cards that may not be work.
func (r *reader) leavesOut(card *jsonfile.Record) bool {
	id, name, role := jsonfile.Peek[string](card, "id"), jsonfile.Peek[string](card, "name"), jsonfile.Peek[string](card, "cardRole")
	where := fmt.Sprintf("card %.40q", name)
	separates := role == "separator" || ruleName.MatchString(name)
	switch {
	case jsonfile.Peek[bool](card, "isTemplate"):
		r.Warn(where, "It is a template, and is left out. To import it, make a card from it in Trello.")
		delete(r.activity, id)
		delete(r.checklists, id)
		return true
	case separates && !r.hasContent(id, card):
		r.separators++
		return true
	case separates || headingName.MatchString(name):
		r.Warn(where, "It looks like a separator, and is imported as a task.")
	case role == "board" || role == "mirror":
		r.Warn(where, "It only shows another board or card, and is imported as a task with that link.")
	}
	return false
}

func (r *reader) hasContent(id string, card *jsonfile.Record) bool {
	return strings.TrimSpace(jsonfile.Peek[string](card, "desc")) != "" || len(r.activity[id].comments) > 0 || len(r.checklists[id]) > 0 ||
		len(jsonfile.Peek[[]checklist](card, "checklists")) > 0 || len(jsonfile.Peek[[]attachment](card, "attachments")) > 0
}
