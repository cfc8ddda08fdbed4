package terms

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Korean writes a particle onto the end of a noun: 오류가 and 오류를 are both "error". The index matches inside words, so only a
// query needs its particle taken off.

// particles lists the longest first, so that 에서는 is not read as 는.
var particles = strings.Fields(`에서부터 으로부터
	에서는 에서도 에서의 에서만 에게는 에게도 에게서 으로는 으로도 으로의 으로서 으로써 로부터 까지는 까지의 부터는 보다는 이라는 이라고 입니다
	에서 에게 에는 에도 에만 한테 께서 으로 로는 로도 로의 로서 로써 부터 까지 보다 처럼 마다 조차 밖에 과는 와는 과의 와의 만을 만은 이나 이랑 이란 라는 라고
	을 를 은 는 에 이 가 의 도 만 과 와 로 나 랑`)

const (
	// nounEndings are the particles with which many nouns also end, as 재시도 and 고양이 do.
	nounEndings = "이가의도만과와로나랑"
	// afterNoun holds the syllables with which a particle, the plural or the copula starts.
	afterNoun = "을를은는에이가의도만과와로으나랑부까보처마한께라들입인였"
	// afterShortNoun is the part of afterNoun that seldom makes another word of a single syllable.
	afterShortNoun = "을를은에으"
)

// withAnyParticle returns the forms of a query's word in a paired script. Only a Korean word with a particle has several.
func withAnyParticle(text string) AnyOf {
	stem, particle := cutParticle(text)
	if singular, plural := strings.CutSuffix(stem, "들"); plural && utf8.RuneCountInString(singular) > 1 {
		return AnyOf{containing(singular)}
	}
	if utf8.RuneCountInString(particle) != 1 || !strings.Contains(nounEndings, particle) {
		return AnyOf{containing(stem)}
	}
	// The syllable may belong to the noun. So the stem counts only where a noun could end, and 재시도 does not find 재시작.
	forms := AnyOf{containing(text)}
	var following string
	if runes := []rune(stem); len(runes) > 1 {
		following = afterNoun
		forms = append(forms, Phrase{Terms: append(pairs(runes), string(runes[len(runes)-1]))})
	} else if particle == "이" || particle == "가" {
		following = afterShortNoun
	}
	for _, syllable := range following {
		if next := string(syllable); next != particle && canFollow(stem, next) {
			forms = append(forms, containing(stem+next))
		}
	}
	return forms
}

// cutParticle splits a word before what may be its particle. Without one, the stem is the whole word.
func cutParticle(text string) (stem, particle string) {
	if slices.Contains(particles, text) {
		return text, ""
	}
	for _, particle := range particles {
		if stem, found := strings.CutSuffix(text, particle); found && canFollow(stem, particle) {
			return stem, particle
		}
	}
	return text, ""
}

// canFollow reports whether a particle has the form that the stem's last sound calls for. 가 follows only a vowel, so it is no
// particle in 전문가.
func canFollow(stem, particle string) bool {
	// Unicode orders the syllables so that each run of 28 has every final consonant, starting with none.
	const finals, none, rieul = 28, 0, 8
	last, _ := utf8.DecodeLastRuneInString(stem)
	if last < '가' || last > '힣' {
		return true
	}
	final := (last - '가') % finals
	switch first, _ := utf8.DecodeRuneInString(particle); first {
	case '이', '은', '을', '과', '으':
		return final != none
	case '가', '는', '를', '와', '나', '랑', '라':
		return final == none
	case '로':
		return final == none || final == rieul
	}
	return true
}

// isAttachedParticle reports whether w is only a particle on a word of another script or on a bracket, as in API를 and (오류)가.
// After a number, 도 and 만 are "degrees" and "ten thousand".
func (w word) isAttachedParticle() bool {
	last, _ := utf8.DecodeLastRuneInString(w.before)
	if unicode.IsSpace(last) || unicode.IsDigit(last) && (w.text == "도" || w.text == "만") {
		return false
	}
	return slices.Contains(particles, w.text)
}
