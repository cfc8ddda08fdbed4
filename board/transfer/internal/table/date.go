package table

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/xuri/excelize/v2"
	"golang.org/x/text/unicode/norm"

	"docket/board/transfer/internal/source"
)

// date is a text parsed both day first and month first: 01/02/2026 gives 1 February and 2 January. A reading that is no real day is
// zero, and a spelling such as 2026-02-01 gives the same day twice.
type date struct {
	dayFirst, monthFirst time.Time
	// serial says that it was a spreadsheet's count of days.
	serial bool
	// zoned says that it names its zone. Any other is held as if in UTC.
	zoned bool
	// shortYear says that it has two digits at each end, or three numbers and no year of four digits. named says that a word names the month.
	shortYear, named bool
	// yearFirst is a third reading of such a date, if it is a real day: 26-03-14 as 14 March 2026.
	yearFirst time.Time
}

func (d date) valid() bool { return !d.dayFirst.IsZero() || !d.monthFirst.IsZero() }

// in returns the reading in the order o, or the other one if only that is a real day.
func (d date) in(o Order) time.Time {
	if o == YearFirst && !d.yearFirst.IsZero() {
		return d.yearFirst
	} else if d.dayFirst.IsZero() || o == MonthFirst && !d.monthFirst.IsZero() {
		return d.monthFirst
	}
	return d.dayFirst
}

// at returns the moment in UTC, taking a date that names no zone to be in the given one.
func (d date) at(o Order, zone *time.Location) time.Time {
	t := d.in(o)
	if t.IsZero() || d.zoned {
		return t.UTC()
	}
	at := time.Date(t.Year(), t.Month(), t.Day(), t.Hour(), t.Minute(), t.Second(), t.Nanosecond(), zone)
	if at.Day() != t.Day() { // daylight time skipped that midnight
		at = at.Add(time.Hour)
	}
	return at.UTC()
}

// yearAtEitherEnd matches a date such as 26-Mar-14. With slashes and a time it is Jira's, which has the day first.
var yearAtEitherEnd = regexp.MustCompile(`^\d\d(?:-\pL+\.?-\d\d\b|[/ ]\pL+\.?[/ ]\d\d$)`)

// parseDate reads a day with or without a time.
func parseDate(text string) date {
	if text = strings.TrimSpace(text); text == "" || len(text) > 120 {
		return date{}
	}
	if layout := usualLayout(text); layout != "" {
		if at, err := time.Parse(layout, text); err == nil && plausible(at.Year()) {
			return date{dayFirst: at, monthFirst: at, zoned: layout == time.RFC3339}
		}
	}
	// From 1982 to 2099. Smaller numbers are more likely counts of something else.
	if days, err := strconv.ParseFloat(text, 64); err == nil && 30_000 <= days && days < 73_000 {
		at, _ := excelize.ExcelDateToTime(days, false)
		return date{dayFirst: at, monthFirst: at, serial: true}
	}
	text, _, _ = strings.Cut(strings.ToLower(norm.NFKC.String(text)), " (") // JavaScript adds the zone's name
	text, c, ok := cutClock(text)
	if !ok {
		return date{}
	}
	month, parts, ok := dayParts(text)
	switch {
	case !ok || isRange(text, month != 0):
		return date{}
	case month != 0 && len(parts) == 2:
		if len(parts[0]) == 4 || strings.ContainsAny(text, "年년") {
			parts[0], parts[1] = parts[1], parts[0]
		}
		at := c.on(parts[1], month, number(parts[0]))
		d := date{dayFirst: at, monthFirst: at, zoned: c.zoned}
		if yearAtEitherEnd.MatchString(text) {
			d.shortYear, d.named, d.yearFirst = true, true, c.on(parts[0], month, number(parts[1]))
		}
		return d
	case month != 0 || len(parts) != 3:
		return date{}
	case len(parts[0]) == 4:
		at := c.on(parts[0], number(parts[1]), number(parts[2]))
		return date{dayFirst: at, monthFirst: at, zoned: c.zoned}
	default:
		a, b := number(parts[0]), number(parts[1])
		d := date{dayFirst: c.on(parts[2], b, a), monthFirst: c.on(parts[2], a, b), zoned: c.zoned, shortYear: len(parts[2]) == 2}
		if d.shortYear {
			d.yearFirst = c.on(parts[0], b, number(parts[2]))
		}
		return d
	}
}

// usualLayout guesses the [time.Parse] layout of a date that a program wrote, as a fast path. It may be wrong, or "".
func usualLayout(text string) string {
	switch {
	case len(text) == 8 && number(text) > 0:
		return "20060102"
	case len(text) == 10 && text[4] == '-':
		return time.DateOnly
	case len(text) < 17:
		return ""
	case text[10] == 'T':
		return time.RFC3339
	case text[4] == '-':
		return time.DateTime
	default:
		return "02/Jan/06 3:04 PM"
	}
}

func plausible(year int) bool { return 1900 < year && year < 2200 }

func number(digits string) int {
	n, _ := strconv.Atoi(digits)
	return n
}

type clock struct {
	hour, minute, second int
	zone                 *time.Location
	zoned                bool
}

var clockPattern = regexp.MustCompile(`^(\d\d?):(\d\d)(?::(\d\d)(?:[.,]\d+)?)? ?(?:([ap])\.? ?m\b\.?)? ?(?:z|utc|gmt)? ?(?:([+-])(\d\d?):?(\d\d)?)?`)

// cutClock takes the time of day out of a text, if it has one.
func cutClock(text string) (rest string, c clock, ok bool) {
	c.zone = time.UTC
	before, _, timed := strings.Cut(text, ":")
	if !timed {
		return text, c, true
	}
	before = strings.TrimRight(before, "0123456789")
	m := clockPattern.FindStringSubmatch(text[len(before):])
	if m == nil {
		return "", c, false
	}
	c.hour, c.minute, c.second = number(m[1]), number(m[2]), number(m[3])
	rest, half := before+" "+text[len(before)+len(m[0]):], m[4]
	for word, meaning := range halvesOfDay {
		if strings.Contains(rest, word) {
			rest, half = strings.Replace(rest, word, " ", 1), cmp.Or(half, meaning)
		}
	}
	if half == "p" && c.hour < 12 {
		c.hour += 12
	} else if half == "a" && c.hour == 12 {
		c.hour = 0
	}
	c.zoned = m[5] != "" || strings.ContainsAny(m[0], "zug") // z, utc or gmt
	if m[5] != "" {
		c.zone = time.FixedZone("", number(m[5]+m[6])*3600+number(m[5]+m[7])*60)
	}
	return rest, c, c.hour < 24 && c.minute < 60 && c.second < 60 && number(m[6]) < 24
}

// on combines the time of day with a date. It returns the zero time for a day that does not exist, such as 30 February.
func (c clock) on(yearDigits string, month, day int) time.Time {
	year := number(yearDigits)
	if len(yearDigits) == 2 {
		if year += 2000; year >= 2070 {
			year -= 100
		}
	}
	at := time.Date(year, time.Month(month), day, c.hour, c.minute, c.second, 0, c.zone)
	if !plausible(year) || int(at.Month()) != month || at.Day() != day {
		return time.Time{}
	}
	return at
}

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

var (
	digits  = regexp.MustCompile(`[0-9]+`)
	ordinal = regexp.MustCompile(`^(st|nd|rd|th)`)
)

// isRange reports whether text is a range of days, such as "Mar 14-15", "10-12 June" or "3/14-15", and not one day with a two-digit
// year. It goes by what stands between the numbers. named says that a word names the month.
func isRange(text string, named bool) bool {
	numbers, gaps := digits.FindAllString(text, -1), digits.Split(text, -1)
	switch {
	case len(numbers) < 2 || len(numbers[len(numbers)-1]) == 4:
		return false
	case len(numbers) > 2:
		return !named && len(numbers[0]) < 4 && strings.TrimSpace(gaps[1]) != strings.TrimSpace(gaps[2])
	}
	if before, after, ok := cutMonth(gaps[1]); ok {
		return !leadsToYear(before, after)
	}
	_, after, ok := cutMonth(gaps[0])
	return !ok || len(numbers[0]) == 4 || !leadsToYear(after, gaps[1])
}

// leadsToYear reports whether the last number of a date is its year, from the two separators before it. It is in "14-Mar-15" and "Mar
// 14, 15", and is not in "Mar 14-15".
func leadsToYear(first, second string) bool {
	const padding = " ."
	switch second = strings.Trim(ordinal.ReplaceAllString(second, ""), padding); second {
	case "", "de", strings.Trim(first, padding):
		return true
	default:
		return strings.ContainsAny(second, ",'’") && !strings.ContainsAny(second, "-–—")
	}
}

func cutMonth(text string) (before, after string, found bool) {
	for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return !unicode.IsLetter(r) }) {
		if monthWords[source.Word(word)] > 0 {
			return strings.Cut(text, word)
		}
	}
	return "", "", false
}
