package refusal

import (
	"slices"
	"strings"
	"unicode/utf8"

	"docket/board/internal/textutil"
)

// Limits that apply to many kinds of input.
const (
	MaxLine   = 1000      // characters in a title, prompt, summary or status message
	MaxName   = 100       // characters in a name or a label
	MaxBody   = 256 << 10 // bytes in a description, comment or answer
	MaxResult = 1 << 20   // bytes in a task's result
	MaxFields = 50        // fields, options or people in one question
)

// CheckText refuses what the two databases could not both give back unchanged.
func CheckText(what, text string) error {
	if !utf8.ValidString(text) || strings.ContainsRune(text, 0) {
		return Invalid.Errorf("The %s is not plain text: it holds a NUL character or bytes that are not UTF-8.", what)
	}
	return nil
}

func CheckLength(what, text string, limit int) error {
	if n := utf8.RuneCountInString(text); n > limit {
		return TooLarge.Errorf("The %s has %d characters; the limit is %d. Shorten it.", what, n, limit)
	}
	return CheckText(what, text)
}

func CheckSize(what, text string, limit int) error {
	if len(text) > limit {
		return TooLarge.Errorf("The %s has %d bytes; the limit is %d KiB. Shorten it.", what, len(text), limit>>10)
	}
	return CheckText(what, text)
}

func CheckCount(what string, n, limit int) error {
	if n > limit {
		return TooLarge.Errorf("That makes %d %s; the limit is %d.", n, what, limit)
	}
	return nil
}

func CheckPresent(what, text string) error {
	if strings.TrimSpace(text) == "" {
		return Invalid.Errorf("The %s is empty. Give one.", what)
	}
	return nil
}

// CheckLine checks a text that must be there, and leaves it on one line.
func CheckLine(what string, text *string, limit int) error {
	if err := CheckLength(what, *text, limit); err != nil {
		return err
	}
	*text = textutil.OneLine(*text)
	return CheckPresent(what, *text)
}

// CheckLines is checkLine for a list. It drops repeats, and leaves the caller's slice alone.
func CheckLines(what string, texts *[]string, lineLimit, countLimit int) error {
	if err := CheckCount(what+"s", len(*texts), countLimit); err != nil {
		return err
	}
	var kept []string
	for _, text := range *texts {
		if err := CheckLine(what, &text, lineLimit); err != nil {
			return err
		}
		if !slices.Contains(kept, text) {
			kept = append(kept, text)
		}
	}
	*texts = kept
	return nil
}

func CheckOneOf[T ~string](what string, value T, allowed ...T) error {
	if slices.Contains(allowed, value) {
		return nil
	}
	return Invalid.Errorf("The %s cannot be %s. Use one of: %s.", what, textutil.Quote(string(value)), textutil.Join(allowed))
}
