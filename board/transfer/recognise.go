package transfer

import (
	"bytes"
	"encoding/json"
	"regexp"
	"strings"

	"docket/board/transfer/internal/beads"
	"docket/board/transfer/internal/github"
	"docket/board/transfer/internal/jsonfile"
	"docket/board/transfer/internal/source"
	"docket/board/transfer/internal/trello"
)

// signatureSize is how many bytes refuseOtherFile needs.
const signatureSize = 16

const (
	packed  = "This is a compressed file or an archive other than a zip. Unpack it, and give what is inside."
	picture = "This is a picture. Export the board as JSON or CSV."
)

var otherFiles = []struct{ signature, message string }{
	{"\xd0\xcf\x11\xe0", "This is an old Excel (.xls) or other Office file, or a workbook with a password. Save it as XLSX or CSV, without a password."},
	{"%PDF-", "This is a PDF. Export the board as JSON or CSV."},
	{"SQLite format 3\x00", "This is a SQLite database. For a backup of Docket, use docket restore. For Beads, give what bd export writes."},
	{"{\\rtf", "This is a rich text (RTF) document. Save it as plain text."},
	{"PK\x05\x06", "The zip is empty."},
	{"\x1f\x8b", "This is a gzip file. Unpack it, and give what is inside."},
	{"\x28\xb5\x2f\xfd", packed},
	{"\xfd7zXZ", packed},
	{"7z\xbc\xaf", packed},
	{"Rar!\x1a", packed},
	{"BZh91AY", packed},
	{"\x89PNG", picture},
	{"\xff\xd8\xff", picture},
}

// refuseOtherFile names a kind of file that people give by mistake, from its first bytes.
func refuseOtherFile(start []byte) error {
	for _, other := range otherFiles {
		if bytes.HasPrefix(start, []byte(other.signature)) {
			return source.Refuse("%s", other.message)
		}
	}
	return nil
}

var (
	// A table may start with a bracket too, as in "[Draft] Roadmap".
	jsonStart   = regexp.MustCompile(`^(\{\s*["}]|\[\s*[\[\]{"]|[\[{][ \t]*(\r|\n|$)|<<<<<<< .*\n\{)`)
	remarkStart = regexp.MustCompile("^(```|//|#).*\n" + `(\{\s*"|\[\s*\{)`)
	markupStart = regexp.MustCompile(`(?i)^<(!doctype|!--|html|\?xml|rss|table)`)
	taskStart   = regexp.MustCompile(`^---\r?\n(id|title):`)
)

// recognise tells a text's format from its content. It returns "" for what may be a table,
// since package table tells Jira, Linear and other spreadsheets apart.
func recognise(text []byte) (Format, error) {
	start := bytes.TrimSpace(text)
	switch {
	case jsonStart.Match(start) || bytes.HasPrefix(start, []byte("[")) && json.Valid(start):
		return recogniseJSON(text)
	case remarkStart.Match(start):
		return "", source.Refuse("The JSON has a comment or a code fence around it. Remove those lines.")
	case markupStart.Match(start):
		return "", source.Refuse("This is a web page or XML, whatever its name says. Export the board as JSON or CSV, and save that itself.")
	case taskStart.Match(start):
		return "", source.Refuse("This looks like a single Backlog.md task. Give the backlog folder, or a zip of it.")
	}
	return "", nil
}

func recogniseJSON(text []byte) (Format, error) {
	// Trello's export is one large object. This struct recognises it without copying its contents.
	var whole struct{ Cards, Lists jsonfile.Present }
	if bytes.TrimSpace(text)[0] == '{' && json.Unmarshal(text, &whole) == nil && bool(whole.Cards && whole.Lists) {
		return Trello, nil
	}
	for first, err := range jsonfile.Records(text) {
		switch {
		case err != nil:
			return "", err
		case first.Has("idList"):
			return "", trello.ErrCard
		case beads.Recognises(&first):
			return Beads, nil
		case github.Recognises(&first):
			return GitHub, nil
		case first.Has("cards", "format"):
			if err := jsonfile.Unmarshal(text, new(jsonfile.Present)); err != nil {
				return "", err
			}
		}
		return "", source.Refuse("This JSON is not an export of Docket, Trello, GitHub issues or Beads: its fields are %.120q. "+
			"If it is one, name it with --format. From other programs, export CSV.", strings.Join(first.Names(), ", "))
	}
	return "", github.ErrNoIssues
}
