package cell

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// Lists are strings, with a space around each word, so that they cost nothing at start.
const (
	currencies = " AED ARS AUD BDT BGN BRL BTC CAD CHF CLP CNY COP CZK DKK EGP EUR GBP GHS HKD HUF IDR ILS INR ISK JPY KES KRW KWD MAD MXN MYR" +
		" NGN NOK NZD PEN PHP PKR PLN QAR RMB RON RSD RUB SAR SEK SGD THB TRY TWD TZS UAH UGX USD VND XAF XOF ZAR" +
		" kr kr. Kč zł Ft Fr. Rs Rs. Rp lei руб руб. грн 元 円 원 "
	measures = " k K M m bn mn mg g kg t lb lbs oz mm cm km mi ft m² m³ m2 ml l L ms s sec min h hr hrs d W kW kWh MWh KB kB MB GB TB °C °F pcs "
)

func isListed(list, word string) bool {
	return word != "" && !strings.Contains(word, " ") && strings.Contains(list, " "+word+" ")
}

// IsCurrency reports whether text is a currency's sign or code, such as €, US$ or CHF.
func IsCurrency(text string) bool {
	const longestCountry = 2
	sign, size := utf8.DecodeLastRuneInString(text)
	if unicode.Is(unicode.Sc, sign) {
		country := text[:len(text)-size]
		return len(country) <= longestCountry && strings.TrimFunc(country, unicode.IsUpper) == ""
	}
	return isListed(currencies, text)
}

// IsMeasure reports whether text is the short form of a common unit or multiple.
func IsMeasure(text string) bool { return isListed(measures, text) }

// isUnitWord reports whether a word after a number can be its unit, as in "12 days".
func isUnitWord(word string) bool {
	isOther := func(r rune) bool { return !unicode.IsLetter(r) && r != '/' }
	switch strings.ToLower(word) {
	case "am", "pm", "cr", "dr": // a time, and a sign whose sense depends on the account
		return false
	}
	return !strings.ContainsFunc(strings.TrimSuffix(word, "."), isOther) && monthOf(word) == 0
}
