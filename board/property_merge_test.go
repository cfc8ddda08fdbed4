package board_test

import (
	"fmt"

	"docket/board"
	"docket/board/boardtest"
	"docket/board/githubhook"
)

// playMerge delivers the merge of a pull request that closes a task. The rules for an assistant's completion must hold for it.
func (g *game) playMerge(r *taskRow) {
	_, err := g.GitHub.SetRepository(ctx, board.Operator(), r.project, "octo/site")
	noError(g.t, err)
	hook, err := g.GitHub.ReplaceSecret(ctx, board.Operator(), r.project)
	noError(g.t, err)
	association := oneOf(g, "MEMBER", "MEMBER", "MEMBER", "NONE")
	body := fmt.Appendf(nil, `{"action": "closed", "repository": {"id": 1, "full_name": "octo/site", "default_branch": "main"}, "pull_request": {
		"html_url": "https://github.com/octo/site/pull/%d", "title": "Fix %s", "merged": true, "author_association": %q, "updated_at": %d,
		"base": {"ref": "main"}, "head": {"sha": "%040d", "repo": {"id": 1}}}}`, g.roll(20), r.key, association, g.Clock.Now().Unix(), 0)
	_, err = g.GitHub.Deliver(ctx, githubhook.Delivery{
		Project: r.project, Event: "pull_request", Signature: boardtest.GitHubSignature(hook.Secret, body), MediaType: "application/json", Body: body,
	})
	noError(g.t, err)
	g.observe(&player{name: "GitHub", assistant: true}, "merge")
	if now := g.now.byKey[r.key]; now.status != r.status {
		g.require(association != "NONE" && !r.isHeld(), "no outsider's merge acts, and none on a claimed task", r)
		g.reach("merge")
	}
}
