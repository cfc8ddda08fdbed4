package transfer

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"docket/board"
	"docket/board/transfer/internal/source"
)

// readExport picks the project with the key, or the only one.
func readExport(text []byte, key string) (none board.PortableProject, _ error) {
	var head struct {
		Format  Format `json:"format"`
		Version int    `json:"version"`
	}
	var body struct {
		Projects []board.PortableProject `json:"projects"`
	}
	switch err := json.Unmarshal(text, &head); {
	case err != nil:
		return none, unreadableExport(text, err)
	case head.Format != Docket || head.Version < 1:
		return none, source.Refuse(`This is not a Docket export: it lacks "format": "docket" with a version. Leave out --format.`)
	case head.Version > exportVersion:
		return none, source.Refuse("A newer Docket wrote this export (version %d; this one reads %d). Upgrade Docket to import it.", head.Version, exportVersion)
	}
	if err := json.Unmarshal(text, &body); err != nil {
		return none, unreadableExport(text, err)
	}
	var keys []string
	for _, p := range body.Projects {
		if len(body.Projects) == 1 || strings.EqualFold(p.Key, strings.TrimSpace(key)) {
			if len(body.Projects) > 1 {
				p.Warnings = []string{fmt.Sprintf("The export holds %d projects, and this is only %s. Import each of the others by its own key.", len(body.Projects), p.Key)}
			}
			return p, nil
		}
		keys = append(keys, p.Key)
	}
	if len(keys) == 0 {
		return none, source.Refuse("The export holds no project.")
	}
	return none, source.Refuse("The export holds several projects. Give --project the key of one: %.500s.", strings.Join(keys, ", "))
}

func unreadableExport(text []byte, err error) error {
	var offset int64
	if e, ok := errors.AsType[*json.SyntaxError](err); ok {
		offset = e.Offset
	} else if e, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		offset = e.Offset
	} else {
		return source.Refuse("The export is damaged (%.200v). Export it again.", err)
	}
	line := bytes.Count(text[:min(offset, int64(len(text)))], []byte("\n")) + 1
	return source.Refuse("The export is cut off or damaged at line %d (%.200v). Export it again.", line, err)
}
