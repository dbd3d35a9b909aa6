package doc

import (
	"strings"
	"unicode"
)

// A SymbolFont draws other signs than its codes name: its m is a µ.
type SymbolFont struct{ runes []rune }

const (
	firstCode, lastCode = 0x20, 0xff
	// privateCodes is where Windows puts the codes of a symbol font.
	privateCodes = 0xf000
	unmapped     = unicode.ReplacementChar
)

func newSymbolFont(runes string) *SymbolFont { return &SymbolFont{[]rune(runes)} }

// Each line has 32 codes, from 0x20 on. Symbol and Zapf Dingbats are whole, as
// Adobe's encodings give them. The others lack some pictures and ornaments.
var (
	symbol = newSymbolFont(
		" !∀#∃%&∋()∗+,−./0123456789:;<=>?" +
			"≅ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ[∴]⊥_" +
			"‾αβχδεφγηιϕκλµνοπθρστυϖωξψζ{|}∼�" +
			"��������������������������������" +
			"€ϒ′≤⁄∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…⏐⎯↵" +
			"ℵℑℜ℘⊗⊕∅∩∪⊃⊇⊄⊂⊆∈∉∠∇®©™∏√⋅¬∧∨⇔⇐⇑⇒⇓" +
			"◊⟨®©™∑⎛⎜⎝⎡⎢⎣⎧⎨⎩⎪�⟩∫⌠⎮⌡⎞⎟⎠⎤⎥⎦⎫⎬⎭�")
	zapfDingbats = newSymbolFont(
		" ✁✂✃✄☎✆✇✈✉☛☞✌✍✎✏✐✑✒✓✔✕✖✗✘✙✚✛✜✝✞✟" +
			"✠✡✢✣✤✥✦✧★✩✪✫✬✭✮✯✰✱✲✳✴✵✶✷✸✹✺✻✼✽✾✿" +
			"❀❁❂❃❄❅❆❇❈❉❊❋●❍■❏❐❑❒▲▼◆❖◗❘❙❚❛❜❝❞�" +
			"❨❩❪❫❬❭❮❯❰❱❲❳❴❵������������������" +
			"�❡❢❣❤❥❦❧♣♦♥♠①②③④⑤⑥⑦⑧⑨⑩❶❷❸❹❺❻❼❽❾❿" +
			"➀➁➂➃➄➅➆➇➈➉➊➋➌➍➎➏➐➑➒➓➔→↔↕➘➙➚➛➜➝➞➟" +
			"➠➡➢➣➤➥➦➧➨➩➪➫➬➭➮➯�➱➲➳➴➵➶➷➸➹➺➻➼➽➾�")
	wingdings = newSymbolFont(
		" 🖉✂✁👓🕭🕮🕯☎✆✉🖃📪📫📬📭📁📂📄🗏🗐🗄⌛⌨🖰🖲🖳🖴🖫🖬✇✍" +
			"🖎✌👌👍👎☜☞☝☟🖐☺😐☹💣☠🏳🏱✈☼💧❄🕆✞🕈✠✡☪☯ॐ☸♈♉" +
			"♊♋♌♍♎♏♐♑♒♓🙰🙵●❍■☐☐❑❒⬧⧫◆❖⬥☒⮹⌘❀✿❝❞�" +
			"⓪①②③④⑤⑥⑦⑧⑨⑩⓿❶❷❸❹❺❻❼❽❾❿��������·•" +
			"▪○○○◉◎❍▪☐�✦★✶✴✹✵�������🕐🕑🕒🕓🕔🕕🕖🕗🕘" +
			"🕙🕚🕛������������������⌫⌦⮘➢⮙⮛����←" +
			"→↑↓↖↗↙↘←→↑↓↖↗↙↘⇦⇨⇧⇩⬄⇳⬁⬀⬃⬂��✗✓☒☑�")
	wingdings2 = newSymbolFont(
		" �������������������������������" +
			"���������������✗✓☒☑☒☒⊗⊗�⦸�������" +
			"���������⓪①②③④⑤⑥⑦⑧⑨⑩⓿❶❷❸❹❺❻❼❽❾❿�" +
			"���������������������⋅�•●○���⊙⦿�" +
			"�▪■☐����▣�����◆◇����������������")
	wingdings3 = newSymbolFont(
		" ←→↑↓↖↗↙↘��������↔↕�������������" +
			"��������������������������������" +
			"����������������▲▼△▽◀▶◁▷��������" +
			"�▲▼◀▶���������������������������")
	webdings = newSymbolFont(
		" ������������������◀▶▲▼���������" +
			"��������������������������������" +
			"�✔�☐���■������●���✕?����⦸⊖������")
)

var symbolFonts = map[string]*SymbolFont{
	"symbol": symbol, "symbolmt": symbol, "standardsymbolsps": symbol, "standardsyml": symbol,
	"zapfdingbats": zapfDingbats, "itczapfdingbats": zapfDingbats, "dingbats": zapfDingbats, "monotypesorts": zapfDingbats,
	"wingdings": wingdings, "wingdings2": wingdings2, "wingdings3": wingdings3, "webdings": webdings,
}

// SymbolFontNamed returns the font of a family's or a PostScript name, such as
// "Wingdings 2" or "ABCDEF+Wingdings-Regular", or nil if it is no symbol font.
func SymbolFontNamed(name string) *SymbolFont {
	name = name[strings.IndexByte(name, '+')+1:]
	if end := strings.IndexAny(name, "-,"); end >= 0 {
		name = name[:end]
	}
	return symbolFonts[strings.ToLower(strings.ReplaceAll(strings.Trim(name, `"' `), " ", ""))]
}

// Rune returns what the font draws for a code, as it is or moved to U+F000. Any
// other character is already what it seems, and is returned as it is.
func (f *SymbolFont) Rune(code rune) (r rune, known bool) {
	if privateCodes+firstCode <= code && code <= privateCodes+lastCode {
		code -= privateCodes
	} else if code < firstCode || code > lastCode || unicode.IsSpace(code) {
		return code, true
	}
	if i := int(code - firstCode); i < len(f.runes) && f.runes[i] != unmapped {
		return f.runes[i], true
	}
	return unmapped, false
}
