package board

import (
	"cmp"
	"crypto/sha256"
	"math"
	"slices"
)

// An export is a file like any other, so each part is held to the limits that it had when it was made.
// The rules between the parts are checked once they are stored.

// maxNumber leaves room to count on within the digits that a key may have.
const maxNumber = 1e12

func checkNumber[T int | int64](what string, n T, least, most int64) error {
	if int64(n) < least || int64(n) > most {
		return refuse(Invalid, "The %s is %d, not from %d to %d.", what, n, least, most)
	}
	return nil
}

func (im *importer) checkWork(n *newcomer) error {
	if n.ID == "" || idAtEnd(n.ID) != n.ID {
		return refuse(Invalid, "%s is not a task's id.", quote(n.ID))
	}
	if n.Claim != nil && im.watched && !n.CancelRequested {
		im.warn(n, "The claim of %s is left behind, since workers would get the task when it lapsed.", quote(n.Claim.By.Assistant))
		n.Claim = nil
	}
	if !im.verbatim || im.from.Key != im.into.key {
		n.SourceFields = append(n.SourceFields, SourceField{"Earlier key", taskKey(excerpt(im.from.Key, maxName), n.Number)})
	}
	return cmp.Or(
		checkOneOf("status", n.Status, statuses...),
		n.Priority.check(),
		checkNumber("number", n.Number, 1, maxNumber),
		checkNumber("version", n.Version, 1, math.MaxInt32),
		checkNumber("progress", *cmp.Or(n.Progress, new(0)), 0, 100),
		checkNumber("number of lapses", n.Lapses, 0, maxLapses),
		checkLength("ref", n.Ref, maxName),
		checkLength("status message", n.StatusMessage, maxLine),
		checkLength("reason for cancelling", n.CancelReason, maxLine),
		n.Claim.check(),
		forEach(n.Outcomes, func(o PortableOutcome) error { return checkOneOf("outcome", o.Status, Completed, Failed, Cancelled) }),
		forEach(n.Questions, PortableQuestion.check),
		forEach(n.Attachments, PortableAttachment.check),
		forEach(n.History, func(e PortableEvent) error { return e.check(taskEvents...) }),
	)
}

func (c *PortableClaim) check() error {
	if c == nil {
		return nil
	}
	return cmp.Or(checkPresent("name of the claim's assistant", oneLine(c.By.Assistant)), checkLength("instance", c.Instance, maxName),
		checkNumber("claim's period", c.LeaseMS, minLease.Milliseconds(), maxLease.Milliseconds()))
}

func (q PortableQuestion) check() error {
	asked := NewQuestion{Kind: q.Kind, Prompt: q.Prompt, Details: q.Details, ExactAction: q.ExactAction, Editable: q.Editable, Options: q.Options, Fields: q.Fields}
	if q.Kind == Review {
		// It has an approval's shape, with a result for the action.
		asked.Kind, asked.ExactAction, asked.Editable = Approval, "", false
	}
	if slices.ContainsFunc(q.To, func(w PortableWho) bool { return w.cleaned() == PortableWho{} || w.Assistant != "" }) {
		return refuse(Invalid, "A question is put to people.")
	}
	size := 0
	for name, v := range q.Values {
		size += len(v)
		if !slices.ContainsFunc(q.Fields, func(f Field) bool { return f.Name == name }) {
			return refuse(Invalid, "The form has no field %s.", quote(name))
		}
	}
	return cmp.Or(
		asked.check(),
		checkOneOf("question's state", q.State, Unanswered, Accepted, Declined, Expired, Withdrawn),
		checkSize("result", q.ExactAction, maxResult),
		checkSize("edited action", *cmp.Or(q.Edited, new("")), maxResult),
		checkSize("note", q.Note, maxBody),
		checkSize("answer", q.Value, maxBody),
		checkCount("bytes of answers", size, maxResult),
	)
}

func (f PortableAttachment) check() error {
	if _, err := cleanFileName(f.Name); err != nil {
		return err
	}
	if !f.Removed && (int64(len(f.Content)) != f.Size || digestOf(f.Content) != f.SHA256) {
		return refuse(Invalid, "The content of %s does not match its size and hash.", quote(f.Name))
	}
	return cmp.Or(checkText("file's name", f.Name), checkLength("hash", f.SHA256, 2*sha256.Size), checkNumber("size of "+quote(f.Name), f.Size, 1, MaxAttachment))
}

func (e PortableEvent) check(kinds ...EventKind) error {
	return cmp.Or(
		checkOneOf("event", e.Kind, kinds...),
		checkLength("event's field", string(e.Field), maxName),
		checkSize("event's text", e.Before, maxResult),
		checkSize("event's text", e.After, maxResult),
		checkSize("event's note", e.Note, maxBody),
	)
}
