package mcpbridge_test

import (
	"testing"

	"docket/board"
	"docket/board/account"
)

func TestInAnArchivedProjectToolsOnlyRead(t *testing.T) {
	w := newWorld(t)
	p := w.places()[0]
	c := w.connect(w.Assistant(w.ana, account.NewToken{Assistant: "caller", MayAnswer: true}).Token, "/mcp", newProtocol)
	must(0, w.ArchiveProject(t.Context(), w.ana.Actor, p.project, true))

	c.do("get_task", object{"task": p.key}).says(p.mark)
	c.do("read_attachment", object{"attachment": p.file})
	for _, use := range uses(p)[4:] {
		c.refused(board.Conflict, use.tool, use.arguments, "WEB is archived")
	}
}
