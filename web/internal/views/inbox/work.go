package inboxview

import (
	"encoding/json"
	"path"
	"slices"
	"strings"

	"docket/board"
	"docket/web/internal/verbatim"
	"docket/web/internal/views"
)

// Texts holds the content of the text files that are shown in place, by their ids.
type Texts map[string]string

// EarlierVersion finds, among the files of the submission that was sent back, f itself or else the latest of its name.
func EarlierVersion(item board.InboxItem, f board.Attachment) (earlier board.Attachment, ok bool) {
	if item.SentBack == nil {
		return earlier, false
	}
	for _, other := range item.SentBack.Attachments {
		if other.ID == f.ID {
			return other, true
		}
		if other.Name == f.Name {
			earlier, ok = other, true
		}
	}
	return earlier, ok
}

// fileChange says how a file differs from the submission that was sent back. It is empty if there was none.
type fileChange string

const (
	newFile       fileChange = "New"
	changedFile   fileChange = "Changed"
	unchangedFile fileChange = "Unchanged"
)

func (c questionCard) changeOf(f board.Attachment) fileChange {
	earlier, ok := EarlierVersion(c.item, f)
	switch {
	case c.item.SentBack == nil:
		return ""
	case !ok:
		return newFile
	case earlier.SHA256 == f.SHA256:
		return unchangedFile
	}
	return changedFile
}

// revision is one difference from the submission that was sent back. If it has no texts to compare, what says it all.
type revision struct{ what, before, after string }

func (c questionCard) revisions() (all []revision) {
	earlier := c.item.SentBack
	if earlier.ExactAction != c.item.PresentText() {
		all = append(all, revision{"Result", earlier.ExactAction, c.item.PresentText()})
	}
	for _, f := range c.item.Attachments {
		switch c.changeOf(f) {
		case newFile:
			all = append(all, revision{what: f.Name + " is new."})
		case changedFile:
			old, _ := EarlierVersion(c.item, f)
			if before, after := c.texts[old.ID], c.texts[f.ID]; before != "" && after != "" {
				all = append(all, revision{f.Name, before, after})
			} else {
				all = append(all, revision{what: f.Name + " has changed."})
			}
		case unchangedFile:
		}
	}
	for _, old := range earlier.Attachments {
		if !slices.ContainsFunc(c.item.Attachments, func(f board.Attachment) bool { return f.Name == old.Name }) {
			all = append(all, revision{what: old.Name + " is no longer included."})
		}
	}
	return all
}

// linkedFiles are those that are not shown as text or as a diff: pictures, and files to download.
func (c questionCard) linkedFiles() []board.Attachment {
	return slices.DeleteFunc(slices.Clone(c.item.Attachments), func(f board.Attachment) bool { return c.texts[f.ID] != "" || views.IsDiff(f) })
}

func isMarkdownFile(f board.Attachment) bool {
	return slices.Contains([]string{".md", ".markdown"}, strings.ToLower(path.Ext(f.Name)))
}

// isCode is true of JSON and of a patch, which rendering would only garble.
func isCode(text string) bool {
	text = strings.TrimSpace(text)
	isJSON := json.Valid([]byte(text)) && strings.ContainsAny(text[:1], "{[")
	return isJSON || verbatim.IsDiff(text) && !strings.Contains(text, "```")
}
