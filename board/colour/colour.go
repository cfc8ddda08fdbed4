// Package colour is the palette of labels. It has no amber, orange or yellow, since on the pages amber means "needs a person".
package colour

import (
	"hash/crc32"

	"docket/board/internal/refusal"
	"docket/board/internal/textutil"
)

// Name is one of the palette's colours.
type Name string

// The colours.
const (
	Red    Name = "red"
	Pink   Name = "pink"
	Purple Name = "purple"
	Indigo Name = "indigo"
	Blue   Name = "blue"
	Teal   Name = "teal"
	Green  Name = "green"
	Grey   Name = "grey"
)

// defaults must not change, or every label without a chosen colour would. Red, which reads as an alarm, and grey must be chosen.
var defaults = [...]Name{Pink, Purple, Indigo, Blue, Teal, Green}

// Palette lists the colours.
var Palette = []Name{Red, Pink, Purple, Indigo, Blue, Teal, Green, Grey}

// Check refuses a name that is not in the palette.
func (n Name) Check() error { return refusal.CheckOneOf("colour", n, Palette...) }

// Chosen holds the colours that were set, by the names of their labels. The nil Chosen gives every label its default.
type Chosen map[string]Name

// Of returns a label's colour. The default follows from its name in any letter case, so "bug" looks the same in every project.
func (c Chosen) Of(label string) Name {
	if chosen := c[label]; chosen != "" {
		return chosen
	}
	return defaults[crc32.ChecksumIEEE([]byte(textutil.NameKey(label)))%uint32(len(defaults))]
}
