package board

import (
	"cmp"
	"crypto/sha256"
	"slices"
	"strings"

	"docket/board/form"
	"docket/board/internal/refusal"
	"docket/board/internal/sliceutil"
	"docket/board/internal/textutil"
	"docket/board/policy"
)

// Anybody can edit an export, so each part of it is checked against the limits that apply when such a part is first made.
// Rules that span several parts are checked after they are stored, by [importer.checkRules].

// maxNumber is the highest task number that an export may have. A key allows 15 digits, so there is room for later tasks.
const maxNumber = 1e12

func checkNumber[T int | int64](what string, n T, least, most int64) error {
	if int64(n) < least || int64(n) > most {
		return Invalid.Errorf("The %s is %d, not from %d to %d.", what, n, least, most)
	}
	return nil
}

func checkDeletedHash(hash string) error {
	if len(hash) != deletedHashLength || strings.Trim(hash, "0123456789abcdef") != "" {
		return Invalid.Errorf("%s is not the hash of a deleted task.", textutil.Quote(hash))
	}
	return nil
}

func (c *PortableClaim) check() error {
	if c == nil {
		return nil
	}
	return cmp.Or(
		refusal.CheckPresent("name of the claim's assistant", textutil.OneLine(c.By.Assistant)),
		refusal.CheckLength("instance", c.Instance, refusal.MaxName),
		checkNumber("claim's period", c.LeaseMS, minLease.Milliseconds(), maxLease.Milliseconds()),
	)
}

func (r PortableRun) check() error {
	return cmp.Or(refusal.CheckPresent("name of a run's assistant", textutil.OneLine(r.By.Assistant)), r.Check())
}

func (c PortableComment) check() error {
	if slices.ContainsFunc(c.To, func(r PortableReceipt) bool { return r.cleaned().Assistant == "" }) {
		return Invalid.Errorf("A message is sent to assistants.")
	}
	return refusal.CheckCount("assistants that one message is sent to", len(c.To), 2*maxMentions)
}

func (q PortableQuestion) check() error {
	asked := NewQuestion{
		Kind: q.Kind, Prompt: q.Prompt, Details: q.Details, ExactAction: q.ExactAction,
		Editable: q.Editable, Options: q.Options, Fields: q.Fields,
	}
	if q.Kind == Review && q.Permission {
		return Invalid.Errorf("A review is never a permission prompt.") // no policy would govern it
	}
	if q.Kind == Review {
		// A review is checked as an approval. Its ExactAction is the work's result, which has its own limit below.
		asked.Kind, asked.ExactAction, asked.Editable = Approval, "", false
	}
	if slices.ContainsFunc(q.To, func(w PortableWho) bool { return w.cleaned() == PortableWho{} || w.Assistant != "" }) {
		return Invalid.Errorf("A question is put to people.")
	}
	size := 0
	for name, v := range q.Values {
		size += len(v)
		if !slices.ContainsFunc(q.Fields, func(f form.Field) bool { return f.Name == name }) {
			return Invalid.Errorf("The form has no field %s.", textutil.Quote(name))
		}
	}
	return cmp.Or(
		asked.check(),
		refusal.CheckOneOf("question's state", q.State, Unanswered, Accepted, Declined, Expired, Withdrawn),
		refusal.CheckSize("result", q.ExactAction, refusal.MaxResult),
		refusal.CheckSize("edited action", *cmp.Or(q.Edited, new("")), refusal.MaxResult),
		refusal.CheckSize("note", q.Note, refusal.MaxBody),
		refusal.CheckSize("answer", q.Value, refusal.MaxBody),
		refusal.CheckCount("bytes of answers", size, refusal.MaxResult),
		checkNumber("number of approvals needed", q.ApprovalsNeeded, 0, policy.MaxNeeded),
		sliceutil.ForEach(q.Approvals, func(a PortableApproval) error {
			return cmp.Or(a.By.mustBeApprover(), refusal.CheckSize("note", a.Note, refusal.MaxBody))
		}),
	)
}

func (p *PortablePolicy) check() error {
	if p == nil {
		return nil
	}
	return cmp.Or(
		checkNumber("number of approvals needed", p.Needed, 1, policy.MaxNeeded),
		refusal.CheckCount("approvers", len(p.Approvers), refusal.MaxFields),
		sliceutil.ForEach(p.Approvers, PortableWho.mustBeApprover),
	)
}

func (w PortableWho) mustBeApprover() error {
	if w.cleaned() == (PortableWho{}) || w.Assistant != "" {
		return Invalid.Errorf("Only people approve.")
	}
	return nil
}

func (f PortableAttachment) check() error {
	if _, err := cleanFileName(f.Name); err != nil {
		return err
	}
	digest, size, err := digestOfStream(f.Open())
	if err != nil {
		return err
	}
	if !f.Removed && (size != f.Size || digest != f.SHA256) {
		return Invalid.Errorf("The content of %s does not match its size and hash.", textutil.Quote(f.Name))
	}
	return cmp.Or(
		refusal.CheckText("file's name", f.Name),
		refusal.CheckLength("hash", f.SHA256, 2*sha256.Size),
		checkNumber("size of "+textutil.Quote(f.Name), f.Size, 1, MaxAttachment),
	)
}

func (e PortableEvent) check(kinds ...EventKind) error {
	return cmp.Or(
		refusal.CheckOneOf("event", e.Kind, kinds...),
		refusal.CheckLength("event's field", string(e.Field), refusal.MaxName),
		refusal.CheckSize("event's text", e.Before, refusal.MaxResult),
		refusal.CheckSize("event's text", e.After, refusal.MaxResult),
		refusal.CheckSize("event's note", e.Note, refusal.MaxBody),
	)
}
