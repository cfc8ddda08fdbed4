package record

import (
	"encoding/json"
	"io"
	"slices"
	"strconv"
	"time"
	"unicode/utf8"

	"docket/board"
)

// listedFiles is how many of a task's attachments a tool's reply lists. More would crowd out its texts.
const listedFiles = 20

// Attachment is a file on a task.
type Attachment struct {
	ID        string          `json:"id"`
	Name      string          `json:"name"`
	MediaType board.MediaType `json:"media_type"`
	Size      int64           `json:"size"`
	URL       string          `json:"url,omitempty"`
	Task      string          `json:"task,omitempty"`
	By        string          `json:"by,omitempty"`
	At        time.Time       `json:"at,omitzero"`
	SHA256    string          `json:"sha256,omitempty"`
}

// AttachmentURL is where a token downloads a file.
func AttachmentURL(site, id string) string { return site + "/mcp/attachments/" + id }

// Attachment makes a file's full record.
func (m *Maker) Attachment(f board.Attachment) *Attachment {
	r := m.ownFile(f)
	r.Task, r.SHA256 = f.Task, f.SHA256
	return r
}

func (m *Maker) ownFile(f board.Attachment) *Attachment {
	r := m.relativesFile(f)
	r.URL, r.By, r.At = AttachmentURL(m.site, f.ID), Author(f.By), stamp(f.At)
	return r
}

func (m *Maker) relativesFile(f board.Attachment) *Attachment {
	m.used += len(f.ID) + len(f.Name)
	return &Attachment{ID: f.ID, Name: f.Name, MediaType: f.MediaType, Size: f.Size}
}

func (m *Maker) latestFiles(files []board.Attachment, rest Cut) []board.Attachment {
	if m.unlimited {
		return files
	}
	return last(m, files[max(0, len(files)-listedFiles):], len(files), rest)
}

// filesOf returns a task's attachments and its blockers'. A token that is scoped to the task cannot open the blockers to list them.
func filesOf(t board.Task) []board.Attachment {
	files := slices.Clone(t.Attachments)
	for _, b := range t.BlockedBy {
		files = append(files, b.Attachments...)
	}
	return files
}

var errFileCursor = &board.Error{Code: board.Invalid, Message: "That cursor is not from this attachment. Give it back unchanged, or leave it out."}

// TextPage gives as much of a text file, from a cursor on, as fits in a reply. The cursor is an offset, since files never change.
func TextPage(site string, f board.File, cursor string) (json.RawMessage, error) {
	var offset uint64
	var err error
	if cursor != "" {
		if offset, err = strconv.ParseUint(cursor, 10, 31); err != nil || int64(offset) >= f.Size {
			return nil, errFileCursor
		}
	}
	ahead, err := io.ReadAll(io.NewSectionReader(f.Content, int64(offset), MaxReply))
	if err != nil {
		return nil, err
	}
	if !utf8.RuneStart(ahead[0]) {
		return nil, errFileCursor
	}
	r := Reply{Attachment: (&Maker{site: site}).Attachment(f.Attachment)}
	r.Text = prefixAsJSON(string(ahead), pieceSize-len(encode(r)))
	if next := int64(offset) + int64(len(r.Text)); next < f.Size {
		r.NextCursor = strconv.FormatInt(next, 10)
		r.addNext("This is only a piece of the file. Read on with next_cursor, or download its url with your bearer token.")
	}
	return encode(r), nil
}
