package runs

import (
	"cmp"
	"context"
	"regexp"
	"strings"

	"docket/board/deferral"
	"docket/board/internal/refusal"
	"docket/board/internal/store"
	"docket/board/internal/textutil"
)

// commitHash matches the whole or the start of a SHA-1 or SHA-256 hash. Workers pass it to git, so it can be nothing else.
var commitHash = regexp.MustCompile(`^[0-9a-f]{7,64}$`)

// Report is what a holder says of its run. Whatever is empty stays as it was.
type Report struct {
	Usage      UsageReport
	Commit     string
	Session    string
	Checkpoint string
	// Saved says that a worker which lost its claim has recorded all of the run's work. It means nothing while the run goes on.
	Saved bool
}

// Describe stores a holder's report on its run, and returns the run.
func (svc *Service) Describe(ctx context.Context, a store.Actor, claimID string, report Report) (Run, error) {
	report.Commit = strings.ToLower(strings.TrimSpace(report.Commit))
	return store.InTxResult(ctx, svc.store, a, store.Write, func(tx *store.Tx) (Run, error) {
		r, err := findOwn(tx, claimID)
		if err != nil {
			return r, err
		}
		if err := checkCommit(report.Commit); err != nil {
			return r, err
		}
		if err := checkSession(report.Session, report.Checkpoint); err != nil {
			return r, err
		}
		err = tx.Exec(`UPDATE runs SET commit_hash = $2, session = $3, checkpoint = $4 WHERE id = $1`,
			r.id, cmp.Or(report.Commit, r.Commit), cmp.Or(report.Session, r.Session), cmp.Or(report.Checkpoint, r.Checkpoint))
		if err != nil {
			return r, err
		}
		if err := SetUsage(tx, r.ClaimID, report.Usage); err != nil {
			return r, err
		}
		if report.Saved && r.Ending != "" {
			if err := deferral.Saved(tx, r.ClaimID); err != nil {
				return r, err
			}
		}
		return load(tx, r.id)
	})
}

func checkSession(session, checkpoint string) error {
	return cmp.Or(refusal.CheckLength("session", session, refusal.MaxLine), refusal.CheckLength("checkpoint", checkpoint, refusal.MaxLine))
}

func checkCommit(commit string) error {
	if commit != "" && !commitHash.MatchString(commit) {
		return refusal.Invalid.Errorf("The commit cannot be %s. Give its hash, as git rev-parse HEAD prints it.", textutil.Quote(commit))
	}
	return nil
}
