package documents

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"
	"unicode"
)

const (
	secondsPerDay = 24 * 60 * 60
	// lastDay is 31 December 9999, the last date that Excel shows.
	lastDay = 2958465
	// falseLeapDay is 29 February 1900, which Excel counts although there was none.
	falseLeapDay = 60
	// excelDigits is how many digits of a number Excel keeps.
	excelDigits = 15
)

// numberFormat is what a cell's format says of the meaning of its number. How it is
// rounded or grouped is left out, and dates are written as in ISO 8601 whatever the locale.
type numberFormat struct {
	hasDate, hasTime, isDuration, isPercent bool
	currency                                string
	// digits is the width to which a code, such as a postal one, is filled with zeros.
	digits int
}

func readFormats(styles *node) (formats []numberFormat) {
	own := map[int]numberFormat{}
	for format := range styles.child("numFmts").all("numFmt") {
		own[integer(format.attribute("numFmtId"), 0)] = parseFormat(format.attribute("formatCode"))
	}
	for style := range styles.child("cellXfs").all("xf") {
		id := integer(style.attribute("numFmtId"), 0)
		format, isOwn := own[id]
		if !isOwn {
			format = builtInFormat(id)
		}
		formats = append(formats, format)
	}
	return formats
}

// builtInFormat knows the formats that a file names only by number. Those from 27 to 36, and from 50, are East Asian.
func builtInFormat(id int) numberFormat {
	switch {
	case id == 9, id == 10:
		return numberFormat{isPercent: true}
	case id == 22:
		return numberFormat{hasDate: true, hasTime: true}
	case id == 46:
		return numberFormat{isDuration: true}
	case id >= 18 && id <= 21, id == 32, id == 33, id == 45, id == 47:
		return numberFormat{hasTime: true}
	case id >= 14 && id <= 17, id >= 27 && id <= 36, id >= 50 && id <= 58:
		return numberFormat{hasDate: true}
	}
	return numberFormat{}
}

func parseFormat(code string) (format numberFormat) {
	var signs strings.Builder
	for code != "" && code[0] != ';' {
		sign, rest := code[0], code[1:]
		var literal string
		switch sign {
		case '"':
			literal, rest, _ = strings.Cut(rest, `"`)
		case '[':
			var bracketed string
			bracketed, rest, _ = strings.Cut(rest, "]")
			format.readBracket(bracketed)
		case '_', '*', '\\':
			if rest != "" && rest[0] != '$' && rest[0] <= unicode.MaxASCII {
				rest = rest[1:]
			}
		default:
			signs.WriteByte(sign)
		}
		format.readCurrency(literal)
		code = rest
	}
	format.readCurrency(signs.String())
	pattern := strings.ReplaceAll(strings.ToLower(signs.String()), "general", "")
	isNumber := strings.ContainsAny(pattern, "#?") || strings.HasPrefix(pattern, "0")
	format.isPercent = strings.Contains(pattern, "%")
	format.hasTime = !isNumber && strings.ContainsAny(pattern, "hs")
	format.hasDate = !isNumber && (strings.ContainsAny(pattern, "yd") || strings.Contains(pattern, "m") && !format.hasTime)
	if strings.Trim(pattern, "0") == "" {
		format.digits = min(len(pattern), excelDigits)
	}
	return format
}

// readBracket reads the inside of [h] or [$€-407]. Colours and conditions say nothing.
func (f *numberFormat) readBracket(text string) {
	if currency, isCurrency := strings.CutPrefix(text, "$"); isCurrency {
		f.currency, _, _ = strings.Cut(currency, "-")
	} else if text != "" && strings.Trim(text, "hmsHMS") == "" {
		f.isDuration = true
	}
}

func (f *numberFormat) readCurrency(text string) {
	for _, sign := range text {
		if f.currency == "" && unicode.Is(unicode.Sc, sign) {
			f.currency = string(sign)
		}
	}
}

// apply writes a stored number. What is no number stays as it is.
func (f numberFormat) apply(stored string, from1904 bool) string {
	number, err := strconv.ParseFloat(stored, 64)
	if err != nil {
		return stored
	}
	isDay := number >= 0 && number < lastDay+1
	switch {
	case isDay && f.isDuration:
		seconds := int64(math.Round(number * secondsPerDay))
		return fmt.Sprintf("%d:%02d:%02d", seconds/3600, seconds/60%60, seconds%60)
	case isDay && (f.hasDate || f.hasTime):
		return f.date(number, from1904)
	case f.isPercent:
		return decimal(number*100) + "%"
	case f.currency != "":
		return decimal(number) + " " + f.currency
	case f.digits > 1 && number == math.Trunc(number):
		return fmt.Sprintf("%0*.0f", f.digits, number)
	}
	return decimal(number)
}

func (f numberFormat) date(days float64, from1904 bool) string {
	origin := time.Date(1899, time.December, 30, 0, 0, 0, 0, time.UTC)
	if from1904 {
		origin = time.Date(1904, time.January, 1, 0, 0, 0, 0, time.UTC)
	} else if days < falseLeapDay {
		origin = origin.AddDate(0, 0, 1)
	}
	moment := time.Unix(origin.Unix()+int64(math.Round(days*secondsPerDay)), 0).UTC()
	switch {
	case !f.hasTime:
		return moment.Format(time.DateOnly)
	case !f.hasDate:
		return moment.Format(time.TimeOnly)
	}
	return moment.Format(time.DateTime)
}

// decimal leaves out the noise of binary fractions, as in 0.30000000000000004.
func decimal(number float64) string {
	return strconv.FormatFloat(number, 'g', excelDigits, 64)
}
