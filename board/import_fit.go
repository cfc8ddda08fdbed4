package board

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"docket/board/internal/refusal"
	"docket/board/internal/textutil"
)

// overflowFile is attached to a task whose texts had to be cut, and holds them whole.
const overflowFile = "Imported in full.txt"

// cleanText replaces NUL characters and invalid UTF-8, which [refusal.CheckText] refuses, with U+FFFD.
func cleanText(text string) string {
	return strings.ReplaceAll(strings.ToValidUTF8(text, "\uFFFD"), "\x00", "\uFFFD")
}

// fit brings a task within Docket's limits. Whatever has to be cut is attached whole, as overflowFile.
func (im *importer) fit(n *importedTask) error {
	if im.isExport {
		if err := im.checkExported(n); err != nil {
			return damaged(im.where(n), err)
		}
	} else {
		im.convertForeign(n)
		if err := im.splitLabels(n); err != nil {
			return err
		}
	}
	im.fitLine(n, "title", &n.Title, refusal.MaxLine)
	if n.Title == "" {
		im.warn(n, "It has no title, so it is called Untitled.")
		n.Title = "Untitled"
	}
	im.fitText(n, "description", &n.Description, refusal.MaxBody)
	if due := n.Due; checkDue(&n.Due) != nil {
		n.Due, n.SourceFields = "", append(n.SourceFields, SourceField{"Due", due})
		im.warn(n, "The due date %s is not a day, so it is only noted on the task.", textutil.Quote(due))
	}
	if n.Priority.order() < 0 {
		n.Priority = Normal
	}
	im.fitLabels(n)
	im.fitChecklist(n)
	im.fitComments(n)
	for i := range n.Outcomes {
		im.fitLength(n, "summary", &n.Outcomes[i].Summary, refusal.MaxLine)
		im.fitText(n, "result", &n.Outcomes[i].Result, refusal.MaxResult)
	}
	im.fitSourceFields(n)
	if len(n.overflow) > MaxAttachment {
		return TooLarge.Errorf("%s: The texts of one task can pass their limits by %d MiB at most. Shorten them.", im.where(n), MaxAttachment>>20)
	}
	if n.overflow != nil {
		n.Attachments = append(n.Attachments, PortableAttachment{Name: overflowFile, Content: inMemory(n.overflow)})
		n.History = append(n.History, PortableEvent{Kind: EventAttached, After: overflowFile})
	}
	return nil
}

// convertForeign gives a task from another program what an exported one would have: a version, and an outcome if it has
// ended. Its source, and details that have no other place, are kept as source fields.
func (im *importer) convertForeign(n *importedTask) {
	n.PortableWork = PortableWork{Version: 1}
	if n.Column != n.target.To || n.target.Status.Ended() && n.ended == "" {
		n.SourceFields = append(n.SourceFields, SourceField{"Column", n.Column})
	}
	n.SourceFields = slices.Insert(n.SourceFields, 0, SourceField{"Imported from", im.from.Source})
	if n.ended != "" {
		o := n.Ending
		o.Status = n.ended
		if !n.target.Status.Ended() && o.Summary == "" {
			o.Summary = "It was archived in " + im.from.Source + "."
		}
		n.Outcomes = []PortableOutcome{o}
		return
	}
	for _, f := range []SourceField{{"Summary", n.Ending.Summary}, {"Result", n.Ending.Result}} {
		if f.Value != "" {
			n.SourceFields = append(n.SourceFields, f)
		}
	}
}

// keepOverflow saves the whole of a text that is about to be cut, and warns of the cut.
func (im *importer) keepOverflow(n *importedTask, what, whole, why string) {
	n.overflow = fmt.Appendf(n.overflow, "==== %s ====\n%s\n\n", what, whole)
	im.warn(n, "%s The file %s on the task has all of it.", why, textutil.Quote(overflowFile))
}

func (im *importer) clean(n *importedTask, what string, text *string) {
	if refusal.CheckText(what, *text) != nil {
		*text = cleanText(*text)
		im.warn(n, "The %s held NUL characters or bytes that are not text. They show as \uFFFD.", what)
	}
}

// fitLength cuts a text to limit characters.
func (im *importer) fitLength(n *importedTask, what string, text *string, limit int) {
	im.clean(n, what, text)
	if len(*text) > limit && utf8.RuneCountInString(*text) > limit {
		im.keepOverflow(n, what, *text, fmt.Sprintf("The %s is cut to %d characters.", what, limit))
		*text = textutil.Excerpt(*text, limit-1) + "…"
	}
}

// fitLine is fitLength for a text that must be one line.
func (im *importer) fitLine(n *importedTask, what string, text *string, limit int) {
	im.fitLength(n, what, text, limit)
	*text = textutil.OneLine(*text)
}

// fitText cuts a text to limit bytes.
func (im *importer) fitText(n *importedTask, what string, text *string, limit int) {
	im.clean(n, what, text)
	if len(*text) > limit {
		im.keepOverflow(n, what, *text, fmt.Sprintf("The %s is cut to %d KiB.", what, limit>>10))
		*text = strings.ToValidUTF8((*text)[:limit-len("…")], "") + "…"
	}
}

// splitLabels splits another program's labels at commas, and warns once of each name that this changes.
func (im *importer) splitLabels(n *importedTask) (err error) {
	var all []string
	for _, label := range n.Labels {
		parts, known := im.labelParts[label]
		if !known {
			parts, err = im.splitLabel(im.into, label)
			if err != nil {
				return err
			}
			im.labelParts[label] = parts
			if len(parts) > 1 {
				im.warn(n, "A label cannot hold a comma, so %s becomes %d labels.", textutil.Quote(label), len(parts))
			}
		}
		all = append(all, parts...)
	}
	n.Labels = all
	return nil
}

func (im *importer) fitLabels(n *importedTask) {
	var kept []string
	seen := map[string]bool{"": true}
	for _, label := range n.Labels {
		im.fitLine(n, "label", &label, refusal.MaxName)
		if !seen[textutil.NameKey(label)] {
			seen[textutil.NameKey(label)], kept = true, append(kept, label)
		}
	}
	n.Labels = kept
	if len(kept) > maxLabels {
		im.keepOverflow(n, "labels", strings.Join(kept, "\n"), fmt.Sprintf("The list of labels is cut to %d.", maxLabels))
		n.Labels = kept[:maxLabels]
	}
}

// fitChecklist drops empty items and cuts a list that is too long. It numbers items that repeat, as in "Test (2)", since an
// item is ticked by its text.
func (im *importer) fitChecklist(n *importedTask) {
	var kept []ChecklistItem
	seen := map[string]int{}
	for _, item := range n.Checklist {
		im.fitLine(n, "checklist item", &item.Text, refusal.MaxLine)
		if item.Text == "" {
			im.warn(n, "An empty checklist item is left out.")
			continue
		}
		for text := item.Text; seen[item.Text] > 0; {
			seen[text]++
			item.Text = fmt.Sprintf("%s (%d)", textutil.Excerpt(text, refusal.MaxLine-10), seen[text])
		}
		seen[item.Text], kept = 1, append(kept, item)
	}
	n.Checklist = kept
	if len(kept) > maxChecklist {
		var whole strings.Builder
		for _, item := range kept {
			whole.WriteString(map[bool]string{false: "[ ] ", true: "[x] "}[item.Done] + item.Text + "\n")
		}
		im.keepOverflow(n, "checklist", whole.String(), fmt.Sprintf("The checklist is cut to %d items.", maxChecklist))
		n.Checklist = kept[:maxChecklist]
	}
}

func (im *importer) fitComments(n *importedTask) {
	for i := range n.Comments {
		c := &n.Comments[i]
		im.fitText(n, "comment", &c.Body, refusal.MaxBody)
		if strings.TrimSpace(c.Body) == "" {
			c.Body, n.Texts = "(empty)", nil // or loading them again would undo this
		}
	}
}

func (im *importer) fitSourceFields(n *importedTask) {
	size, fitting := 0, 0
	for i := range n.SourceFields {
		f := &n.SourceFields[i]
		im.clean(n, "name of a field", &f.Name)
		im.clean(n, "field "+textutil.Quote(f.Name), &f.Value)
		size += len(f.Name) + len(f.Value)
		if size <= refusal.MaxBody && i < maxSourceFields {
			fitting++
		}
	}
	if fitting < len(n.SourceFields) {
		im.keepOverflow(n, "other fields", sourceText(n.SourceFields), "The list of its other fields is too long, and is cut.")
		n.SourceFields = n.SourceFields[:fitting]
	}
}
