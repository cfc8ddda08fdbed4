package githubhook

import (
	"fmt"
	"regexp"
	"slices"
	"time"

	"github.com/google/go-github/v93/github"

	"docket/board/internal/sqldb"
	"docket/board/internal/store"
	"docket/board/internal/textutil"
	"docket/board/tasklink"
)

// checkLife is how long a check is kept for a commit that no pull request has. Checks often run before one is opened.
const checkLife = 30 * 24 * time.Hour

var commitPattern = regexp.MustCompile(`^[0-9a-f]{40,64}$`)

// check is one result for a commit: a check run, a check suite or a status.
type check struct {
	commit string
	// name tells it from the commit's other checks. Whoever forks the repository can choose it, so only its hash is stored.
	name string
	// attempt and then at order the reports of one check. A check that is run again has a higher attempt.
	attempt int64
	at      store.Instant
	result  tasklink.Checks
}

// checkRunEvent is [github.CheckRunEvent] without the run's app, whose times in some of GitHub's published payloads are in a
// form that the library refuses.
type checkRunEvent struct {
	Repo     *github.Repository `json:"repository"`
	CheckRun struct {
		github.CheckRun
		App        struct{} `json:"app"`
		CheckSuite struct {
			ID int64 `json:"id"`
		} `json:"check_suite"`
	} `json:"check_run"`
}

func readCheckRun(e *checkRunEvent) (notice, error) {
	run := e.CheckRun
	return check{
		commit: run.GetHeadSHA(), name: fmt.Sprintf("run %d %s", run.CheckSuite.ID, run.GetName()),
		attempt: run.GetID(), at: max(instantOf(run.GetStartedAt()), instantOf(run.GetCompletedAt())), result: resultOf(run.GetConclusion()),
	}.notice(e.Repo)
}

func readCheckSuite(e *github.CheckSuiteEvent) (notice, error) {
	suite := e.GetCheckSuite()
	// GitHub queues a suite for every installed app, and many of those never run.
	if e.GetAction() != "completed" {
		return onlySays(e.GetRepo().GetFullName(), "Docket uses a check suite only once it has completed."), nil
	}
	return check{
		commit: suite.GetHeadSHA(), name: fmt.Sprintf("suite %d", suite.GetID()),
		at: instantOf(suite.GetUpdatedAt()), result: resultOf(suite.GetConclusion()),
	}.notice(e.GetRepo())
}

func readStatus(e *github.StatusEvent) (notice, error) {
	return check{
		commit: e.GetSHA(), name: "status " + e.GetContext(), attempt: e.GetID(), at: instantOf(e.GetUpdatedAt()), result: resultOf(e.GetState()),
	}.notice(e.GetRepo())
}

// resultOf reads a check's conclusion, which is empty while it runs, or a status's state.
func resultOf(conclusion string) tasklink.Checks {
	switch conclusion {
	case "", "pending":
		return tasklink.Pending
	case "success", "neutral", "skipped":
		return tasklink.Passing
	}
	return tasklink.Failing
}

func (c check) notice(repo *github.Repository) (notice, error) {
	if repo.GetFullName() == "" || !commitPattern.MatchString(c.commit) {
		return notice{}, errPayload
	}
	return notice{repo.GetFullName(), c.apply}, nil
}

func (c check) apply(tx *store.Tx, p *store.ProjectRow) (string, error) {
	// Within one second, a result beats "pending".
	isNews, err := tx.Change(`INSERT INTO commit_checks (project_id, commit_id, name_hash, attempt, at, result, expires_at)
		VALUES ($1, $2, $3, $4, $5, $6, $7) ON CONFLICT (project_id, commit_id, name_hash)
		DO UPDATE SET attempt = excluded.attempt, at = excluded.at, result = excluded.result
		WHERE (excluded.attempt, excluded.at, excluded.result <> 'pending') > (commit_checks.attempt, commit_checks.at, commit_checks.result <> 'pending')`,
		p.ID, c.commit, textutil.Hash(c.name), c.attempt, int64(c.at), c.result, tx.Now.Add(checkLife))
	if err != nil || !isNews {
		return "This delivery is a repeat, or older than another, so nothing was changed.", err
	}
	if err := forgetOldChecks(tx, p); err != nil {
		return "", err
	}
	addresses, err := sqldb.Values[string](tx.SQL, `SELECT url FROM pull_requests WHERE project_id = $1 AND commit_id = $2 ORDER BY url`, p.ID, c.commit)
	if err != nil || len(addresses) == 0 {
		return "No pull request is at this commit. The check is kept in case one comes.", err
	}
	var pr pullRequest
	for _, address := range addresses {
		pr, err = loadPullRequest(tx, p, address)
		if err != nil {
			return "", err
		}
		if err := pr.save(tx, p); err != nil {
			return "", err
		}
	}
	return fmt.Sprintf("The checks of %s are %s.", textutil.Join(addresses), pr.Checks), nil
}

// forgetOldChecks deletes the expired checks that no pull request shows. The others are given another period, so that they
// are not looked at in every delivery.
func forgetOldChecks(tx *store.Tx, p *store.ProjectRow) error {
	err := tx.Exec(`DELETE FROM commit_checks WHERE project_id = $1 AND expires_at <= $2
		AND NOT EXISTS (SELECT 1 FROM pull_requests r WHERE r.project_id = $1 AND r.commit_id = commit_checks.commit_id)`, p.ID, tx.Now)
	if err != nil {
		return err
	}
	return tx.Exec(`UPDATE commit_checks SET expires_at = $3 WHERE project_id = $1 AND expires_at <= $2`, p.ID, tx.Now, tx.Now.Add(checkLife))
}

// checksOf sums up a commit's checks as the worst of them.
func checksOf(tx *store.Tx, p *store.ProjectRow, commit string) (tasklink.Checks, error) {
	results, err := sqldb.Values[tasklink.Checks](tx.SQL, `SELECT DISTINCT result FROM commit_checks WHERE project_id = $1 AND commit_id = $2`, p.ID, commit)
	for _, worst := range []tasklink.Checks{tasklink.Failing, tasklink.Pending, tasklink.Passing} {
		if slices.Contains(results, worst) {
			return worst, err
		}
	}
	return "", err
}
