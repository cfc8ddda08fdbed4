package table

import (
	"strings"
	"unicode"

	"docket/board/transfer/internal/source"
)

// monthWords holds every start of a month's name, from three letters on, that fits only that month.
var monthWords = func() map[string]int {
	const unclear = -1
	words := map[string]int{"mrt": 3, "mrz": 3}
	for _, language := range []string{
		"january february march april may june july august september october november december",
		"janvier février mars avril mai juin juillet août septembre octobre novembre décembre",
		"enero febrero marzo abril mayo junio julio agosto septiembre octubre noviembre diciembre",
		"janeiro fevereiro março abril maio junho julho agosto setembro outubro novembro dezembro",
		"gennaio febbraio marzo aprile maggio giugno luglio agosto settembre ottobre novembre dicembre",
		"januar februar märz april mai juni juli august september oktober november dezember",
		"januari februari maart april mei juni juli augustus september oktober november december",
		"januar februar marts april maj juni juli augusti september oktober november desember",
		"stycznia lutego marca kwietnia maja czerwca lipca sierpnia września października listopada grudnia",
		"января февраля марта апреля мая июня июля августа сентября октября ноября декабря",
		"январь февраль март апрель май июнь июль август сентябрь октябрь ноябрь декабрь",
		"一月 二月 三月 四月 五月 六月 七月 八月 九月 十月 十一月 十二月",
	} {
		for i, name := range strings.Fields(source.Word(language)) {
			letters := []rune(name)
			for n := min(3, len(letters)); n <= len(letters); n++ {
				if start := string(letters[:n]); words[start] == 0 || words[start] == i+1 {
					words[start] = i + 1
				} else {
					words[start] = unclear
				}
			}
		}
	}
	return words
}()

// fillers are the words around a date that add nothing. Any other, as in "before 1 May 2026", makes it no date.
var fillers = source.WordSet("t, st, nd, rd, th, er, of, at, de, à, um, г, 年, 日, 년, 일, " +
	"mon, tue, tues, wed, thu, thur, thurs, fri, sat, sun, monday, tuesday, wednesday, thursday, friday, saturday, sunday")

var halvesOfDay = map[string]string{"오전": "a", "오후": "p", "午前": "a", "午後": "p", "上午": "a", "下午": "p"}

// dayParts gives the month if a word names it, and the numbers.
func dayParts(text string) (month int, numbers []string, ok bool) {
	isDigit := func(r rune) bool { return '0' <= r && r <= '9' }
	for word := range strings.FieldsSeq(source.Word(text)) {
		for word != "" {
			rest := strings.TrimLeftFunc(word, isDigit)
			if rest != word {
				numbers, word = append(numbers, word[:len(word)-len(rest)]), rest
				continue
			}
			rest = strings.TrimLeftFunc(word, unicode.IsLetter)
			switch letters := word[:len(word)-len(rest)]; {
			case month == 0 && monthWords[letters] > 0:
				month = monthWords[letters]
			case month == 0 && len(numbers) > 0 && (letters == "月" || letters == "월"):
				month, numbers = number(numbers[len(numbers)-1]), numbers[:len(numbers)-1]
			case !fillers[letters]:
				return 0, nil, false
			}
			word = rest
		}
	}
	return month, numbers, true
}
