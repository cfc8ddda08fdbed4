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

// CheckText refuses text that holds a NUL or is not UTF-8, since SQLite and PostgreSQL could not both store it unchanged. Here
// and in the other checks, what names the input in the message, as in "title".
func CheckText(what, text string) error {
	if !utf8.ValidString(text) || strings.ContainsRune(text, 0) {
		return Invalid.Errorf("The %s is not plain text: it holds a NUL character or bytes that are not UTF-8.", what)
	}
	return nil
}

// CheckLength refuses text of more than limit characters, and applies [CheckText].
func CheckLength(what, text string, limit int) error {
	if n := utf8.RuneCountInString(text); n > limit {
		return TooLarge.Errorf("The %s has %d characters; the limit is %d. Shorten it.", what, n, limit)
	}
	return CheckText(what, text)
}

// CheckSize refuses text of more than limit bytes, and applies [CheckText].
func CheckSize(what, text string, limit int) error {
	if len(text) > limit {
		return TooLarge.Errorf("The %s has %d bytes; the limit is %d KiB. Shorten it.", what, len(text), limit>>10)
	}
	return CheckText(what, text)
}

// CheckCount refuses a count above limit. what is a plural, as in "labels".
func CheckCount(what string, n, limit int) error {
	if n > limit {
		return TooLarge.Errorf("That makes %d %s; the limit is %d.", n, what, limit)
	}
	return nil
}

// CheckPresent refuses text that is empty or only white space.
func CheckPresent(what, text string) error {
	if strings.TrimSpace(text) == "" {
		return Invalid.Errorf("The %s is empty. Give one.", what)
	}
	return nil
}

// CheckLine refuses text that is empty or fails [CheckLength]. It rewrites *text as one trimmed line.
func CheckLine(what string, text *string, limit int) error {
	if err := CheckLength(what, *text, limit); err != nil {
		return err
	}
	*text = textutil.OneLine(*text)
	return CheckPresent(what, *text)
}

// CheckLines applies [CheckLine] to a list of at most countLimit texts. It sets *texts to a new slice without repeats. what is
// a singular, as in "label".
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

// CheckOneOf refuses a value that is not among the allowed ones, and lists those in its message.
func CheckOneOf[T ~string](what string, value T, allowed ...T) error {
	if slices.Contains(allowed, value) {
		return nil
	}
	return Invalid.Errorf("The %s cannot be %s. Use one of: %s.", what, textutil.Quote(string(value)), textutil.Join(allowed))
}
