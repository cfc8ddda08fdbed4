package api_test

import (
	"net/http"
	"strings"
	"testing"

	"docket/board/savedview"
)

func TestOnlySharedViewsAreListed(t *testing.T) {
	w := newWorld(t)
	for name, shared := range map[string]bool{"For the team": true, "Personal": false} {
		settings := savedview.Settings{Layout: savedview.List, Assignee: savedview.Me, Priority: "high", Sort: "-due"}
		_, err := w.Views.Add(t.Context(), w.ana.Actor, savedview.NewView{Project: "WEB", Name: name, Shared: shared, Settings: settings})
		w.ok(err)
	}
	body := w.bot.get("/projects/WEB/views").is(http.StatusOK).body
	const want = `"name":"For the team","project":"WEB","owner":"Ana","settings":{"layout":"list","assignee":"me","priority":"high","sort":"-due"}}]`
	if !strings.Contains(body, want) || strings.Contains(body, "Personal") {
		t.Errorf("the views are %s", body)
	}
}
