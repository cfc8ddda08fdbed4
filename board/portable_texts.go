package board

import (
	"encoding/json"
	"io"
	"slices"
)

// Most of an export's bytes are attachments, and the texts of its tasks. Both stay in a temporary file, and an import holds those of
// only a few tasks at a time.

// IsAmongTexts reports whether a task's member of this name, in JSON, belongs in [PortableTask.Texts].
func IsAmongTexts(name string) bool {
	return slices.Contains([]string{"description", "comments", "outcomes", "questions", "runs", "history"}, name)
}

// dropTexts frees the fields that [IsAmongTexts] names.
func (t *PortableTask) dropTexts() {
	t.Description, t.Comments, t.Outcomes, t.Questions, t.Runs, t.History = "", nil, nil, nil, nil, nil
}

// LoadTexts fills in the fields that are in t.Texts.
func (t *PortableTask) LoadTexts() error {
	if t.Texts == nil {
		return nil
	}
	text := make([]byte, t.Texts.Size())
	if _, err := io.ReadFull(fromStart(t.Texts), text); err != nil {
		return err
	}
	return json.Unmarshal(text, t)
}

// Open returns a reader of the file's content from its start.
func (f PortableAttachment) Open() *io.SectionReader {
	if f.Content == nil {
		return inMemory(nil)
	}
	return io.NewSectionReader(f.Content, 0, f.Content.Size())
}

// Close frees the project's temporary file, if it has one.
func (p PortableProject) Close() error { return p.Spool.Close() }
