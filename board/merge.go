package board

import (
	"docket/board/internal/diff3"
	"docket/board/internal/textutil"
)

// collisions holds the fields that two people changed in different ways, as [Error.Fields] does.
type collisions map[string]string

const changedByAnother = "Somebody else has changed this."

// merge applies an edit that took a field from seen to wanted. A field that the editor left alone keeps what it holds now.
func merge[T comparable](c collisions, field string, now *T, seen, wanted T) {
	switch {
	case wanted == seen:
	case *now == seen || *now == wanted:
		*now = wanted
	default:
		c[field] = changedByAnother
	}
}

// mergeText is merge for a text of many lines, in which changes collide only where they overlap.
func mergeText(c collisions, field string, now *string, seen, wanted string) {
	base, theirs, mine := textutil.LineEnds.Replace(seen), textutil.LineEnds.Replace(*now), textutil.LineEnds.Replace(wanted)
	switch {
	case mine == base || mine == theirs:
	case theirs == base:
		*now = wanted
	default:
		if merged, ok := diff3.Merge(base, theirs, mine); ok {
			*now = merged
		} else {
			c[field] = changedByAnother
		}
	}
}

func (c collisions) refusal() error {
	if len(c) == 0 {
		return nil
	}
	e := Conflict.Errorf("Somebody else has changed the same part meanwhile, so nothing was saved. Take what you need from theirs, and choose to replace it.")
	e.Fields = c
	return e
}
