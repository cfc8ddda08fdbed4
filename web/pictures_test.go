package web_test

import (
	"flag"
	"os"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"docket/board"
	"docket/board/account"
)

var retake = flag.Bool("retake", false, "write the manual's pictures to docs/images")

// TestPictures stages the manual's pictures. To retake them: go test ./web -run Pictures -retake
func TestPictures(t *testing.T) {
	m := newTeam(t)
	stageRelease(m)
	ana := m.browse(m.ana, "/p/WEB")
	ana.open("/").photograph("overview", "Deploy 2.0 to production?", 1440, 770)
	ana.open("/p/WEB/pipelines").photograph("pipelines", "Release 2.0", 1440, 420)
	ana.open("/inbox").photograph("inbox", "Which headline should the launch post have?", 1440, 560)
	ana.open("/connect").photograph("connect", "Create token", 1000, 700)

	m.tab.post("/people", typing("email", "cho@example.com"))
	ana.open("/people").photograph("people", "cho@example.com", 1000, 760)

	// The words are those that docket hook gives to the prompt in docs/guides/coding-agents.md.
	n := promptToRun(m.add(board.NewTask{Title: "Release the SDK"}), "npm publish")
	n.Details = "The agent’s folder: `\"/srv/website\"`\n\nAn approval of this permission prompt covers the action below, once. Only a standing permission covers later calls."
	prompt, _ := m.prompt(n)
	ana.open("/q/"+prompt.ID).photograph("permission", "npm publish", 1000, 620)
}

// photograph waits until the page shows a text and has its icons, and saves it as docs/images/NAME.png if -retake is set.
func (w window) photograph(name, shows string, width, height int64) {
	w.site.t.Helper()
	w.do(chromedp.EmulateViewport(width, height, chromedp.EmulateScale(1.5)))
	w.sees("main", shows)
	w.until(`performance.getEntriesByType("resource").some(file => file.name.includes("icons.svg"))`)
	image := must(chromedp.Run(w.ctx, chromedp.CaptureScreenshot()))
	if *retake {
		check(os.WriteFile("../docs/images/"+name+".png", image, 0o644))
	}
}

func stageRelease(m *team) {
	ctx := m.t.Context()
	codex := m.Assistant(m.Person("Ben", board.Member), account.NewToken{Assistant: "codex"})
	for _, n := range []board.NewTask{
		{Title: "Dark mode for the docs", Column: "Backlog", Labels: []string{"docs"}},
		{Title: "Translate the pricing page into Korean", Column: "Backlog", Labels: []string{"content"}, Assignee: "Ben"},
		{Title: "Drop the old image CDN", Column: "Backlog", Priority: board.Low},
		{Title: "Checkout button overlaps the footer on small phones", Priority: board.High, Labels: []string{"bug"}, Due: "2027-03-03"},
	} {
		m.add(n)
	}
	m.add(board.NewTask{Title: "Release 2.0", Labels: []string{"release"}, Due: "2027-03-05", Subtasks: []board.NewSubtask{
		{Ref: "test", Title: "Run the full suite on staging"}, {Ref: "deploy", Title: "Deploy to production", BlockedBy: []string{"test"}, Priority: board.Urgent},
		{Title: "Announce the release", BlockedBy: []string{"deploy"}},
	}})
	for key, summary := range map[string]string{"WEB-6": "All green on the release branch.", m.add(board.NewTask{Title: "Compress the hero images"}): "The home page is half the size."} {
		must(m.FinishTask(ctx, m.claude.Actor, board.Finish{Task: key, Status: board.Completed, Summary: summary}))
	}
	m.ask(board.NewQuestion{
		ClaimID: m.claim("WEB-7"), Kind: board.Approval, Prompt: "Deploy 2.0 to production?", Details: "Staging is green. The migration adds one column and can be rolled back.",
		ExactAction: "make deploy VERSION=2.0 REGION=eu-west", Editable: true,
	})
	m.Clock.Advance(4 * time.Minute)
	m.ask(board.NewQuestion{
		ClaimID: m.claim(m.add(board.NewTask{Title: "Write the launch post", Labels: []string{"content"}})), Kind: board.Choice,
		Prompt: "Which headline should the launch post have?", Options: []string{"Faster, everywhere", "Meet 2.0", "The site you asked for"},
	})
	m.Clock.Advance(2 * time.Minute)
	moving := must(m.ClaimTask(ctx, codex.Actor, board.NewClaim{Task: m.add(board.NewTask{Title: "Move the blog to the new layout"})})).ClaimID
	must(m.UpdateTask(ctx, codex.Actor, board.TaskChange{ClaimID: moving, Progress: new(60), StatusMessage: "Post 120 of 200"}))
	must(m.Accounts.ActorForToken(ctx, codex.Token, board.Scope{}))
	failing := m.claim(m.add(board.NewTask{Title: "Renew the TLS certificate"}))
	must(m.FinishTask(ctx, m.claude.Actor, board.Finish{ClaimID: failing, Status: board.Failed, Summary: "The DNS check timed out."}))
	stageArticles(m, codex.Actor)
	m.add(board.NewTask{Title: "Review the privacy notice", Column: "In progress", Assignee: "Ana"})
}

// stageArticles adds two pipelines, each at another step.
func stageArticles(m *team, writer board.Actor) {
	ctx := m.t.Context()
	for done, title := range []string{"Customer story: Hanbit Books", "Guide to the new search"} {
		group := m.add(board.NewTask{Title: title, Subtasks: []board.NewSubtask{
			{Ref: "research", Title: "Research"}, {Ref: "writing", Title: "Writing", BlockedBy: []string{"research"}},
			{Ref: "images", Title: "Images", BlockedBy: []string{"writing"}}, {Title: "Publish", BlockedBy: []string{"images"}},
		}})
		steps := must(m.Plan(ctx, writer, group)).Nodes
		for _, step := range steps[:2*done] {
			must(m.FinishTask(ctx, writer, board.Finish{Task: step.Key, Status: board.Completed}))
		}
		claim := must(m.ClaimTask(ctx, writer, board.NewClaim{Task: steps[2*done].Key})).ClaimID
		must(m.UpdateTask(ctx, writer, board.TaskChange{ClaimID: claim, StatusMessage: []string{"Reading the interview", "Screenshot 3 of 5"}[done]}))
		m.Clock.Advance(time.Minute)
	}
}
