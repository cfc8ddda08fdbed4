package board

import (
	"path"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"docket/board/internal/textutil"
)

// maxExtension is the longest ending, in bytes, that is kept when a name is cut.
const maxExtension = 16

// cleanFileName leaves a name that reads as what it is, and that cannot lead out of the folder in which it is saved.
func cleanFileName(given string) (string, error) {
	name := given[strings.LastIndexAny(given, `/\`)+1:]
	name = strings.Map(func(r rune) rune {
		if unicode.Is(unicode.Bidi_Control, r) {
			return -1
		}
		return r
	}, name)
	// macOS sends Korean and accented letters taken apart.
	name = norm.NFC.String(strings.Join(strings.Fields(textutil.OneLine(name)), " "))
	if len(name) > maxFileName {
		extension := path.Ext(name)
		if len(extension) > maxExtension {
			extension = ""
		}
		name = strings.ToValidUTF8(name[:maxFileName-len(extension)], "") + extension
	}
	if strings.Trim(name, ". ") == "" {
		return "", Invalid.Errorf("%s is no name for a file. Give one like report.pdf.", textutil.Quote(given))
	}
	return name, nil
}
