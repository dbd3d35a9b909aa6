package table

import (
	"slices"
	"strings"
	"unicode"
)

// Lists are strings, with a space around each word, so that they cost nothing at start.
const (
	totalWords = " total totals totaal totale totali totales totaux totalt subtotal subtotals subtotaal subtotale sum summe summa suma soma somme somma" +
		" gesamt gesamtsumme gesamtbetrag gesamtergebnis insgesamt zwischensumme endsumme ergebnis razem ogółem celkem összesen yhteensä toplam" +
		" jumlah ukupno skupaj kokku samtals" +
		" итого всего итог разом σύνολο 合计 总计 小计 合計 總計 総計 小計 합계 소계 총계 المجموع الإجمالي "
	// totalQualifiers can stand beside a word for a total without making it a name.
	totalQualifiers = " grand sub sous general général overall all of for the to in and by per page year month quarter week date ytd annual monthly" +
		" q1 q2 q3 q4 h1 h2 amount amounts due paid payable net gross incl excl including excluding before after vat tax ht ttc netto brutto" +
		" income revenue revenues sales receipts payments expense expenses expenditure spend spending spent cost costs budget hours donations" +
		" assets liabilities equity current fixed operating other einnahmen ausgaben kosten dépenses recettes gastos ingresos "
	// derivedWords label a row that is worked out from others, but need not be their sum.
	derivedWords = " all overall ytd net balance profit loss surplus deficit difference result margin remaining forward fwd saldo solde übertrag gewinn" +
		" average avg mean median min minimum max maximum count durchschnitt mittelwert moyenne promedio "
	derivedQualifiers = " carried brought closing ending final "
	// derivedLabels, with - for a space, say so only as a whole.
	derivedLabels = " tot σ amount-due amount-payable to-pay zu-zahlen net-à-payer "
	wholeWords    = " all overall whole entire combined world alle tous toutes todos "
	summaryLabels = " summary totals recap zusammenfassung résumé récapitulatif resumen "
	closingWords  = " closing ending carried "
	balanceWords  = " balance "
	// finalLabels, with - for a space, close a table where a subtotal would not.
	finalLabels = " total totals grand-total totaal totale totalt gesamt gesamtsumme gesamtbetrag итого 合计 合計 "

	continuedWords = " continued cont contd fortsetzung suite continuación continua vervolg продолжение "
	pageWords      = " page p of seite von sur de página pagina di van "

	// labelHeaders head a column of labels, and are rarely a label themselves.
	labelHeaders = " name item team category account region country city state department description product type group line metric indicator" +
		" measure year month quarter period project customer payee sector unit position kategorie land jahr "
	// keyHeaders head numbers that name a row, and countHeaders numbers that are no money.
	keyHeaders      = " year yr fy jahr année año month week quarter id no nr code ref zip "
	countHeaders    = " qty quantity count units hours days items menge anzahl rate "
	unitHeaders     = " unit units uom einheit unité unidad unità unidade eenheid "
	currencyHeaders = " currency ccy curr währung waehrung devise moneda valuta moeda валюта "
	scaleWords      = " in thousand thousands million millions billions 000 000s tsd mio days hours minutes years units percent euro euros dollars "
)

// partOpenings start the label of an amount that another row includes.
var partOpenings = [...]string{"of which", "thereof", "davon", "darunter", "dont", "di cui", "waarvan", "в том числе"}

func isListed(list, word string) bool { return word != "" && strings.Contains(list, " "+word+" ") }

func isWordRune(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.IsMark(r) }

func fieldsOf(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return !isWordRune(r) })
}

func wordsOf(text string) []string { return fieldsOf(strings.ToLower(text)) }

func hasWord(list, text string) bool {
	return slices.ContainsFunc(wordsOf(text), func(word string) bool { return isListed(list, word) })
}
