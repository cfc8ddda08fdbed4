package githubhook

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/google/go-github/v93/github"

	"docket/board/internal/refusal"
	"docket/board/internal/sqldb"
	"docket/board/internal/store"
	"docket/board/internal/textutil"
	"docket/board/tasklink"
)

// How many tasks one pull request is linked to. An outsider's limit counts all its deliveries, since they can edit it at will.
const (
	maxTasks          = 100
	maxOutsidersTasks = 5
)

// pullRequest is what is stored of one, whether or not it names a task: somebody may link it by hand later.
type pullRequest struct {
	tasklink.Link
	commit    string
	updatedAt store.Instant // by GitHub's clock
	// mergeSeen is set once the delivery of its merge has been handled, which is how a merge acts only once.
	mergeSeen bool
}

// pullRequestNews is one delivery about a pull request.
type pullRequestNews struct {
	pullRequest
	action      string
	keys        []namedKey
	mergedAt    store.Instant // zero if the delivery does not say
	intoDefault bool
}

func readPullRequest(e *github.PullRequestEvent) (notice, error) {
	pr, repo := e.GetPullRequest(), e.GetRepo()
	news := pullRequestNews{
		action: e.GetAction(), keys: keysIn(pr.GetTitle(), pr.GetBody(), pr.GetHead().GetRef()),
		intoDefault: repo.GetDefaultBranch() != "" && pr.GetBase().GetRef() == repo.GetDefaultBranch(),
	}
	news.URL, news.State, news.Outsider = pr.GetHTMLURL(), stateOf(pr), isOutsiders(pr, repo)
	news.commit, news.updatedAt = pr.GetHead().GetSHA(), instantOf(pr.GetUpdatedAt())
	news.mergedAt = instantOf(pr.GetMergedAt())
	if !news.Outsider {
		news.Title = textutil.Excerpt(textutil.OneLine(pr.GetTitle()), refusal.MaxLine)
	}
	if repo.GetFullName() == "" || news.updatedAt == 0 || !commitPattern.MatchString(news.commit) || tasklink.CheckAddress(&news.URL) != nil {
		return notice{}, errPayload
	}
	return notice{repo.GetFullName(), news.apply}, nil
}

func instantOf(t github.Timestamp) store.Instant {
	if t.IsZero() {
		return 0
	}
	return store.InstantOf(t.Time)
}

func stateOf(pr *github.PullRequest) tasklink.State {
	switch {
	case pr.GetMerged():
		return tasklink.Merged
	case pr.GetState() == "closed":
		return tasklink.Closed
	case pr.GetDraft():
		return tasklink.Draft
	}
	return tasklink.Open
}

// isOutsiders reports whether a pull request's text may be from outside the team. Its branch does not settle that, since anybody
// who can read a repository can open a pull request between two of its branches.
func isOutsiders(pr *github.PullRequest, repo *github.Repository) bool {
	if head := pr.GetHead().GetRepo(); head.GetID() == 0 || head.GetID() != repo.GetID() {
		return true // a fork, which is null once it has been deleted
	}
	// GitHub calls a member whose membership is private a CONTRIBUTOR. In a private repository that does no harm, since
	// every person there was given access. A bot is another matter: it may quote a stranger's release notes.
	if repo.GetPrivate() && pr.GetUser().GetType() == "User" {
		return false
	}
	return !slices.Contains([]string{"OWNER", "MEMBER", "COLLABORATOR"}, pr.GetAuthorAssociation()) //nolint:staticcheck // deprecated for the Events API, not for webhooks
}

// editingActions are the deliveries that change what Docket shows of a pull request.
var editingActions = []string{"edited", "synchronize", "closed", "reopened", "converted_to_draft", "ready_for_review"}

// supersedes reports whether a delivery is newer than what is stored. GitHub's times are whole seconds, so within one second
// a delivery that made a change beats one that did not, such as "opened" or "labeled". A merge is final.
func (news pullRequestNews) supersedes(stored pullRequest) bool {
	if merged := news.State == tasklink.Merged; merged != (stored.State == tasklink.Merged) {
		return merged
	}
	return news.updatedAt > stored.updatedAt || news.updatedAt == stored.updatedAt && slices.Contains(editingActions, news.action)
}

func (news pullRequestNews) apply(tx *store.Tx, p *store.ProjectRow) (string, error) {
	stored, err := loadPullRequest(tx, p, news.URL)
	if err != nil {
		return "", err
	}
	pr := stored
	if news.supersedes(stored) {
		pr, pr.mergeSeen = news.pullRequest, stored.mergeSeen
	}
	// Only the merge's own delivery acts. A later one holds the text as it was edited after the merge.
	merges := news.action == "closed" && news.State == tasklink.Merged && !stored.mergeSeen
	pr.mergeSeen = pr.mergeSeen || merges
	if err := pr.save(tx, p); err != nil {
		return "", err
	}
	// A late delivery still links the tasks that it names, so that the links do not depend on the order of deliveries.
	tasks, err := news.namedTasks(tx, p)
	if err != nil {
		return "", err
	}
	said := []string{fmt.Sprintf("%s is %s.", pr.URL, pr.State)}
	for _, t := range tasks {
		outcome, err := news.link(tx, p, t, pr.Details)
		if err != nil {
			return "", err
		}
		if words := offerWords[outcome]; words != "" {
			said = append(said, fmt.Sprintf(words, t.key))
		}
		if merges && t.closes && outcome != tasklink.WasRemoved {
			result, err := news.close(tx, t)
			if err != nil {
				return "", err
			}
			said = append(said, result)
		}
	}
	switch {
	case len(tasks) == 0:
		said = append(said, "It names no task of "+p.Key+".")
	case len(said) == 1 && pr == stored:
		said = append(said, "This delivery is a repeat, or older than another, so nothing was changed.")
	case merges && !tasks[0].closes:
		said = append(said, "It closes no task, since no word such as \"Closes\" comes before a key.")
	case news.Outsider:
		said = append(said, "It is from a fork or from outside the team, so its text is left out.")
	}
	return strings.Join(said, " "), nil
}

var offerWords = map[tasklink.Outcome]string{
	tasklink.Added:      "Linked to %s.",
	tasklink.WasRemoved: "Its link was removed from %s, which is left alone.",
	tasklink.NoRoom:     "Not linked to %s, since a limit on links has been reached.",
}

// namedTask is a task of the project that a pull request names.
type namedTask struct {
	id     store.RowID
	key    string
	closes bool
}

func (news pullRequestNews) namedTasks(tx *store.Tx, p *store.ProjectRow) (tasks []namedTask, _ error) {
	var tried []int64
	for _, k := range news.keys {
		if k.project != p.Key || slices.Contains(tried, k.number) || len(tried) == maxTasks {
			continue
		}
		tried = append(tried, k.number)
		id, err := tx.QueryID(`SELECT id FROM tasks WHERE project_id = $1 AND number = $2 AND NOT question_only`, p.ID, k.number)
		if err != nil {
			return nil, err
		}
		if id != 0 {
			tasks = append(tasks, namedTask{id, store.TaskKey(p.Key, k.number), k.closes})
		}
	}
	return tasks, nil
}

func (news pullRequestNews) link(tx *store.Tx, p *store.ProjectRow, t namedTask, d tasklink.Details) (tasklink.Outcome, error) {
	l := tasklink.Link{URL: news.URL, Details: d, Outsider: news.Outsider}
	if l.Outsider {
		l.Title = ""
		others, err := tasklink.OthersLinked(tx, p.ID, t.id, l.URL)
		if others >= maxOutsidersTasks || err != nil {
			return tasklink.NoRoom, err
		}
	}
	outcome, err := tasklink.Offer(tx, t.id, l)
	if err != nil || outcome != tasklink.Added {
		return outcome, err
	}
	return outcome, tx.Hooks.LinkChanged(t.id, store.Event{Kind: store.EventChanged, Field: tasklink.PropLinks, After: l.URL})
}

// close lets a merge complete a task that it closes, and says what came of that.
func (news pullRequestNews) close(tx *store.Tx, t namedTask) (string, error) {
	switch {
	case news.Outsider:
		return t.key + " was not completed, since an outsider's pull request completes nothing.", nil
	case !news.intoDefault:
		return t.key + " was not completed, since the merge was not into the default branch.", nil
	}
	return tx.Hooks.Merged(t.id, news.URL, cmp.Or(news.mergedAt, news.updatedAt))
}

// loadPullRequest returns the zero pullRequest for one that is not stored.
func loadPullRequest(tx *store.Tx, p *store.ProjectRow, address string) (pr pullRequest, err error) {
	err = tx.Row(`SELECT url, title, state, checks, outsider, commit_id, updated_at, merge_seen FROM pull_requests WHERE project_id = $1 AND url = $2`,
		p.ID, address).Scan(&pr.URL, &pr.Title, &pr.State, &pr.Checks, &pr.Outsider, &pr.commit, &pr.updatedAt, &pr.mergeSeen)
	if sqldb.Missing(err) {
		return pr, nil
	}
	return pr, err
}

// save stores a pull request with the present result of its checks, and brings the links to it up to date.
func (pr *pullRequest) save(tx *store.Tx, p *store.ProjectRow) (err error) {
	pr.Checks, err = checksOf(tx, p, pr.commit)
	if err != nil {
		return err
	}
	err = tx.Exec(`INSERT INTO pull_requests (project_id, url, title, state, checks, outsider, commit_id, updated_at, merge_seen)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9) ON CONFLICT (project_id, url) DO UPDATE SET title = excluded.title, state = excluded.state,
			checks = excluded.checks, outsider = excluded.outsider, commit_id = excluded.commit_id, updated_at = excluded.updated_at,
			merge_seen = excluded.merge_seen`,
		p.ID, pr.URL, pr.Title, pr.State, pr.Checks, pr.Outsider, pr.commit, pr.updatedAt, pr.mergeSeen)
	if err != nil {
		return err
	}
	changed, err := tasklink.Describe(tx, p.ID, pr.URL, pr.Details)
	if err != nil {
		return err
	}
	for _, link := range changed {
		for _, e := range pr.eventsSince(link.Before) {
			if err := tx.Hooks.LinkChanged(link.TaskID, e); err != nil {
				return err
			}
		}
	}
	return nil
}

// eventsSince returns the lines of history for a link that showed before. An outsider can close, reopen and push without end, so
// only the merge of their pull request gets one.
func (pr *pullRequest) eventsSince(before tasklink.Details) (events []store.Event) {
	if pr.State != before.State && (!pr.Outsider || pr.State == tasklink.Merged) {
		events = append(events, store.Event{
			Kind: store.EventChanged, Field: tasklink.PropState, Before: string(before.State), After: string(pr.State), Note: pr.URL,
		})
	}
	if pr.Checks != before.Checks && !pr.Outsider {
		events = append(events, store.Event{
			Kind: store.EventChanged, Field: tasklink.PropChecks, Before: string(before.Checks), After: string(pr.Checks), Note: pr.URL,
		})
	}
	return events
}
