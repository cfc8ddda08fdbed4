package verbatim

import "regexp"

// picture matches a character from the blocks that hold emoji, with the one selector that may follow it.
const picture = `[©®‼⁉™ℹ↔-↪⌚-⏺Ⓜ▪-◾☀-➿⤴⤵⬅-⭕〰〽㊗㊙\x{1F000}-\x{1FAFF}][\x{FE0E}\x{FE0F}]?`

// emoji matches the sequences in which an invisible character is part of a picture, and so hides nothing. A run of selectors
// or tags, which could spell a message, is not among them.
var emoji = regexp.MustCompile(
	// The flags of England, Scotland and Wales.
	`🏴\x{E0067}\x{E0062}(?:\x{E0065}\x{E006E}\x{E0067}|\x{E0073}\x{E0063}\x{E0074}|\x{E0077}\x{E006C}\x{E0073})\x{E007F}` +
		// A keycap.
		`|[0-9#*]\x{FE0F}\x{20E3}` +
		// One picture, or up to four that are joined into one, as a family is.
		`|` + picture + `(?:\x{200D}` + picture + `[\x{1F3FB}-\x{1F3FF}]?){0,3}`)
