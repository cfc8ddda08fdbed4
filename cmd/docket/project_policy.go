package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"docket/board"
	"docket/board/approval"
)

// policyFlags are the flags of docket project set that change its policy. What they leave out stays as it is, so that
// no policy is loosened by a forgotten flag.
type policyFlags struct {
	Approvals *int     `placeholder:"N" help:"How many people must agree to each approval and review. 0 removes the policy."`
	Approver  []string `placeholder:"EMAIL" xor:"approvers" help:"Who may approve. Repeat it for each person; the list replaces the present one."`
	AnyMember bool     `xor:"approvers" help:"Name no approvers, so that any member may approve."`
	NotOwn    *bool    `help:"Nobody approves what they or their assistants asked for. --not-own=false allows it again."`
	Passkey   *bool    `help:"Each approval is confirmed with a passkey. --passkey=false turns that off."`
}

func (f policyFlags) changesPolicy() bool { return f.Approvals != nil || f.changesRules() }

func (f policyFlags) changesRules() bool {
	return len(f.Approver) > 0 || f.AnyMember || f.NotOwn != nil || f.Passkey != nil
}

func (f policyFlags) appliedTo(old approval.Policy) (n approval.NewPolicy) {
	n.Needed = *cmp.Or(f.Approvals, new(max(old.Needed, 1)))
	n.NotOwn, n.Passkey, n.Approvers = *cmp.Or(f.NotOwn, &old.NotOwn), *cmp.Or(f.Passkey, &old.Passkey), f.Approver
	if len(f.Approver) == 0 && !f.AnyMember {
		for _, who := range old.Approvers {
			n.Approvers = append(n.Approvers, who.Address())
		}
	}
	return n
}

func (f policyFlags) setPolicy(ctx context.Context, b *board.Board, key string) error {
	if !f.changesPolicy() {
		return nil
	}
	p, err := b.ProjectSettings(ctx, board.Operator(), key)
	if err != nil {
		return err
	}
	if f.Approvals != nil && *f.Approvals == 0 && f.changesRules() {
		return errors.New("--approvals 0 removes the policy, so it takes none of the policy's other flags")
	}
	if err := b.SetPolicy(ctx, board.Operator(), key, f.appliedTo(p.Policy)); err != nil {
		return err
	}
	return reportPolicy(ctx, b, key)
}

// reportPolicy prints a project's policy, and which of its approvers cannot approve yet.
func reportPolicy(ctx context.Context, b *board.Board, key string) error {
	p, err := b.ProjectSettings(ctx, board.Operator(), key)
	if err != nil {
		return err
	}
	if !p.Policy.IsSet() {
		fmt.Fprintf(os.Stderr, "%s now has no policy.\n", p.Key)
		return nil
	}
	fmt.Fprintf(os.Stderr, "The policy of %s is now %s.\n", p.Key, p.Policy)
	people, err := b.PolicyCandidates(ctx, board.Operator(), key)
	if len(p.Policy.Approvers) > 0 {
		people = slices.DeleteFunc(people, func(c approval.Candidate) bool { return !c.Named })
	}
	for _, c := range people {
		switch {
		case !c.CanDecide:
			fmt.Fprintf(os.Stderr, "%s cannot answer questions in %s, and so cannot approve.\n", c.Address(), p.Key)
		case p.Policy.Passkey && !c.HasPasskey:
			fmt.Fprintf(os.Stderr, "%s has no passkey, and must add one before approving.\n", c.Address())
		}
	}
	return err
}
