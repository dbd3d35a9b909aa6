package pdfium

import (
	"regexp"
	"unicode"

	"github.com/knolomcp/knolo-mcp/internal/pack/read/pdf/pdflayout"
)

// TeX's fonts often name no character for a glyph, but their codes are fixed. Each
// table starts at code 0 and has 32 codes to a line.
var (
	texText = []rune("ΓΔΘΛΞΠΣΥΦΨΩﬀﬁﬂﬃﬄıȷ`´ˇ˘¯˚¸ßæœøÆŒØ")
	texCork = []rune("`´ˆ˜¨˝˚ˇ˘¯˙¸˛‚‹›“”„«»–—\u200b₀ıȷﬀﬁﬂﬃﬄ")
	texSign = []rune("−·×∗÷⋄±∓⊕⊖⊗⊘⊙◯∘•≍≡⊆⊇≤≥⪯⪰∼≈⊂⊃≪≫≺≻" +
		"←→↑↓↔↗↘≃⇐⇒⇑⇓⇔↖↙∝′∞∈∋△▽\u0338\u200b∀∃¬∅ℜℑ⊤⊥" +
		"ℵABCDEFGHIJKLMNOPQRSTUVWXYZ∪∩⊎∧∨" +
		"⊢⊣⌊⌋⌈⌉{}⟨⟩|‖↕⇕\\≀√⨿∇∫⊔⊓⊑⊒§†‡¶♣♢♡♠")
	// The pieces of which tall brackets are built are no characters, and count as spaces.
	texLarge = []rune("()[]⌊⌋⌈⌉{}⟨⟩  /\\()()[]⌊⌋⌈⌉{}⟨⟩/\\" +
		"()[]⌊⌋⌈⌉{}⟨⟩/\\/\\                " +
		"    ⟨⟩⨆⨆∮∮⨀⨀⨁⨁⨂⨂∑∏∫⋃⋂⨄⋀⋁∑∏∫⋃⋂⨄⋀⋁" +
		"∐∐ˆˆˆ˜˜˜[]⌊⌋⌈⌉{}√√√√√   ↑↓    ⇑⇓")
)

var texName = regexp.MustCompile(`(?:^|\+)(?:(CMB?SY)|(CMEX)|(CM(?:R|BX|B|TI|SL|SS|SSBX|SSI|BXTI|CSC))|(?:SF|EC)[A-Z]{2})\d+$`)

// texCodes returns the characters of a font of TeX's, or nil.
func texCodes(name string) []rune {
	switch match := texName.FindStringSubmatch(name); {
	case match == nil:
		return nil
	case match[1] != "":
		return texSign
	case match[2] != "":
		return texLarge
	case match[3] != "":
		return texText
	}
	return texCork
}

func texRune(codes []rune, code rune) rune {
	if int(code) < len(codes) {
		return codes[code]
	}
	if code < unicode.MaxASCII {
		return code
	}
	return unicode.ReplacementChar
}

// resavedLigatures are what macOS calls the ligatures of TeX's fonts when it saves a PDF again.
var resavedLigatures = map[rune]rune{'↵': 'ﬀ', 0: 'ﬃ', '✏': 'ﬄ'}

// resavedLigature returns the ligature that a glyph after a letter stands for, or else its rune.
func resavedLigature(glyphs []pdflayout.Glyph, i int) rune {
	if ligature, found := resavedLigatures[glyphs[i].Rune]; found && i > 0 && unicode.IsLetter(glyphs[i-1].Rune) {
		return ligature
	}
	return glyphs[i].Rune
}
